Gem::Specification.new("greeting", "1.0") do |gem|
  gem.summary = "Greets"
  gem.authors = ["test"]
  gem.files = ["greet"]
  gem.bindir = "."
  gem.executables = ["greet"]
  gem.extensions = ["extconf.rb"]
end
