MODULES += httpd secret
httpd_SOURCES = core/serve/server.c core/bind/httpd.c
httpd_LIBS = -lmicrohttpd
secret_SOURCES = core/bind/secret.c
secret_LIBS = -lnettle
