# Sends DELETE to each URL, and prints the status and the body, or "failed".
require "net/http"

ARGV.map { |url| URI(url) }.each do |url|
  proxy = url.find_proxy
  Net::HTTP.start(url.host, url.port, proxy&.host, proxy&.port,
                  use_ssl: url.scheme == "https") do |http|
    response = http.delete(url.path)
    puts [response.code, *response.body.split].join(" ")
  end
rescue StandardError => error
  puts "failed #{error.message}"
end
