require "net/http"

File.write("prebuilt", Net::HTTP.get(URI("https://assets.test/prebuilt")))
File.write("Makefile", "all install clean:\n")
