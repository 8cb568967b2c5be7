title: rubyzip 2.3
language: Ruby
source: ruby-zip=2.3.2
test: ruby -Ilib -Itest -e 'Dir["test/**/*_test.rb"].sort.each { require "./#{_1}" }' -- -v -s 1
results: minitest
