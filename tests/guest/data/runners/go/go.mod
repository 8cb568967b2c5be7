module suites

go 1.19
