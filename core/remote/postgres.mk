MODULES += postgres
postgres_SOURCES = core/remote/postgres.c core/bind/postgres.c
postgres_LIBS = -lpq
