commands:
  # tests/cases/cloud.tsv has the cases and their sources. Every start compiles these, at a cost
  # that grows with their letters. So long names are cut short with a star, and value-options lists
  # only those that people put before a verb.
  - id: cloud
    because: >-
      this would destroy or publish something on another machine. Use a plan or a dry run, or put
      a script of that name first on PATH. To let it happen: --allow cloud
    match:
      - program: [terraform, tofu]
        subcommand: [apply, destroy, state rm, state push, workspace delete]
        clusters: false
        unless: [-h, -help, --help, -dry-run]
      # The verb may follow `run`, `run-all` or `stack run`, and any of some sixty options.
      - program: terragrunt
        args: [apply, destroy, delete]
        clusters: false
        unless: [-h, -help, --help, plan, find, list]
      - program: pulumi
        subcommand: [up, update, watch, destroy, down, dn, "* publish",
                     stack rm, stack remove, stack delete, state rm, state remove, state delete]
        except-subcommand: help
        value-options: [-C, --cwd, -s, --stack, -v, --verbose, --color]
        unless: [-h, --help, --preview-only]

      - program: kubectl
        subcommand: [delete, apply, replace, patch, edit, set *, scale, drain, rollout undo]
        except-subcommand: apply view-*
        value-options: [-n, --namespace, --context, --cluster, --kubeconfig, -s, --server, --user,
                        --token, --as, --as-*, --client-*, --cert*, --cache*, --request*, -v, --v,
                        -f, -k, -l]
        unless: [-h, --help, --dry-run, "--dry-run=[cst]*", --local]
      - program: helm
        subcommand: [uninstall, un, delete, del, upgrade, rollback, push]
        value-options: [-n, --namespace, --kubeconfig, "--kube-[!i]*", --registry*, -f]
        unless: [-h, --help, --dry-run, "--dry-run=[cst]*"]

      - program: aws
        subcommand: ["* delete-*", "* batch-delete-*", "* admin-delete-*", "* terminate-*",
                     "* deregister-*", "* purge-*", kms schedule-*,
                     s3 rm, s3 rb, s3 mv, lambda update-function-code,
                     cloudformation deploy, cloudformation update-stack*,
                     cloudformation execute-*]
        value-options: [--profile, --region, --endpoint-url, --output, --query, --color,
                        --ca-bundle, "--cli-[!a]*"]
        unless: [help, --dry-run, --dryrun, --no-execute-*, --generate-cli-*]
      - {program: aws, args: sync, with: --delete, unless: [help, --dryrun]}

      # In gcloud and az, a verb follows up to six groups. Both are scripts that start Python.
      - program: &gcloud [gcloud, gcloud.py]
        args: [delete, delete-instances, bulk-delete, destroy, purge, --delete-unmatched-*]
        except-subcommand: [config, logging read]
        unless: [-h, --help, help, list, describe, --dry-run, --validate-only]
      - program: *gcloud
        subcommand: [storage rm, storage mv, app deploy, functions deploy, run deploy,
                     run jobs deploy,
                     # After alpha or beta.
                     "[ab]*a storage rm", "[ab]*a * deploy"]
        value-options: [--project, --account, --config*, --billing*, --imperson*, --verbosity]
        unless: [-h, --help]
      - program: &az [az, azure.cli]
        args: [delete, DELETE, delete-batch, delete-instances, purge]
        except-subcommand: [find, cache, keyvault set-policy]
        value-options: [-m, --method]
        unless: [-h, --help, list, show, --dryrun]
      - program: *az
        subcommand: [storage remove, deployment * create, stack * create, "*app deploy", "*app up"]
        value-options: [--subscription, -o, --output]
        unless: [-h, --help, -w, --what-if]

      - program: gh
        subcommand: ["* delete", "* delete-asset", repo * delete, secret remove, variable remove,
                     release create, release new, release upload]
        except-subcommand: [help, alias, cache]
        value-options: [-R, --repo]
        unless: [-h, --help]
      - program: gh
        subcommand: [api, repo edit, repo sync *, release edit]
        args: [-XDELETE, --method=DELETE, --visibility=public, --force, --draft=false]
        value-options: [-R, --repo, -X, --method, --visibility, -b, --branch, -s, --source]
        ignore-case: true
        unless: [-h, --help]
      - program: [fly, flyctl]
        subcommand: [deploy, launch, destroy, "* destroy", "* delete", "* remove", "* rm",
                     ext* * destroy, secrets unset, ips release, scale count]
        except-subcommand: [help, mcp remove]
        value-options: [-a, --app, -c, --config, -t, --access-token]
        unless: [-h, --help, --build-only, --no-deploy]

      # Package managers share a pattern only if they agree on its options: -n is a dry run to
      # cargo but not to uv, and -w takes a value in npm but not in pnpm.
      - program: [npm, npm-cli.js]
        subcommand: [publish, unpublish]
        value-options: [-w, --workspace, -C, --prefix, --registry, --userconfig, --loglevel,
                        --cache, --tag, --access, --otp]
        unless: [-h, --help, --dry-run, --dry-run=true]
      - program: [pnpm, "pnpm.*js", bun]
        subcommand: [publish, unpublish, recursive publish]
        value-options: [-C, --dir, -F, --filter, --cwd, --registry]
        unless: [-h, --help, --dry-run]
      # Yarn 1 has no dry run.
      - program: &yarn [yarn, yarnpkg, "yarn*js"]
        subcommand: [publish, workspace * publish]
        value-options: [--cwd, --registry]
        unless: [-h, --help]
      - program: *yarn
        subcommand: [npm publish, workspace* * npm publish]
        value-options: [--cwd, --from, --include, --exclude, -j, --jobs]
        unless: [-h, --help, -n, --dry-run]
      - program: [uv, poetry, hatch, flit, pdm, maturin]
        subcommand: publish
        value-options: [-C, --directory, -P, -p, --project, -c, --config*, --cache-dir, --color,
                        -e, --env, -f, --ini-file]
        unless: [-h, --help, --dry-run]
      - program: cargo
        subcommand: [publish, yank, +* publish, +* yank]
        value-options: [-C, -Z, --config, --color, -p, -F]
        unless: [-h, --help, -n, --dry-run, --undo]
      - program: [twine, maturin, gem, "gem[0-9]*", dotnet]
        subcommand: [upload, push, yank, nuget push, nuget delete]
        clusters: false
        unless: [-h, --help]

      # mvnw and gradlew lie in the checkout, as a stand-in does, so the Java that they start is
      # judged too. Its first operand is the main class.
      - program: [mvn, mvnw]
        subcommand: &goals [deploy*, "* deploy*", "* * deploy*", "* * * deploy*", "* * * * deploy*",
                            release:p*, "* release:p*", "* * release:p*"]
        value-options: &maven-options [-P, --activate*, -pl, --projects, -rf, -f, -s, -D, -T,
                                       -cp, -classpath]
        clusters: false
        unless: &maven-passes [-h, --help, -DdryRun, -DdryRun=true]
      - program: java
        with: -Dmaven.multi*
        subcommand: *goals
        value-options: *maven-options
        clusters: false
        unless: *maven-passes
      - program: [gradle, gradlew]
        args: &tasks [publish, ":*:publish", publish*Repository]
        value-options: -x
        clusters: false
        unless: &gradle-passes [-h, --help, help, -m, --dry-run, -xpublish]
      - program: java
        with: -Dorg.gradle.appname=*
        args: *tasks
        value-options: -x
        clusters: false
        unless: *gradle-passes
