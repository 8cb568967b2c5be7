title: Commons IO 2.11, file tests
language: Java
source: commons-io=2.11.0
build: |
  mkdir -p target/classes target/lib
  for jar in junit-jupiter-api junit-jupiter-engine junit-jupiter-params junit-platform-commons \
      junit-platform-console junit-platform-engine junit-platform-launcher junit-platform-reporting \
      apiguardian-api opentest4j picocli univocity-parsers commons-lang3; do
    cp /usr/share/java/$jar.jar target/lib
  done
  cp -r src/test/resources/* target/classes
  javac -nowarn -encoding ISO-8859-1 -d target/classes -cp 'target/lib/*' \
    -sourcepath src/main/java:src/test/java src/test/java/org/apache/commons/io/File*TestCase.java \
    src/test/java/org/apache/commons/io/filefilter/*.java
test: >-
  java -XX:TieredStopAtLevel=1 -cp 'target/classes:target/lib/*'
  org.junit.platform.console.ConsoleLauncher --scan-classpath target/classes -n '.*Test(Case)?'
  -N '.*(Cleaning|WaitFor|FileUtilsTestCase).*' --disable-ansi-colors --details-theme ascii
results: junit
