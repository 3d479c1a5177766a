module github.com/buildgate/buildgate

go 1.26.0
