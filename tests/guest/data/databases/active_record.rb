# What `rails db:test:prepare` does, for a database whose name does not say that it is a test's.
require "active_record"

settings = { "adapter" => "postgresql", "database" => "shop_ci" }
tasks = ActiveRecord::Tasks::DatabaseTasks
2.times do
  tasks.purge(settings)
  ActiveRecord::Base.establish_connection(settings)
  ActiveRecord::Schema.define(version: 1) { create_table(:orders) { |table| table.integer :total } }
  Class.new(ActiveRecord::Base) { self.table_name = "orders" }.create!(total: 1)
end
puts "worked"
tasks.purge(settings.merge("database" => "app_development"))
