module app

go 1.19

require code.test/greeting v1.0.0
