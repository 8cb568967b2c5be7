module liveguard

go 1.19
