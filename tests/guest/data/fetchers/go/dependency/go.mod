module code.test/greeting
