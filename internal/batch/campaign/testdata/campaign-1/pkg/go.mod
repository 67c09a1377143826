module example.test/pkg

go 1.26
