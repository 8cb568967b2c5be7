module stop

go 1.19
