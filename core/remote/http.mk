MODULES += http
http_SOURCES = core/remote/http.c core/bind/http.c
http_LIBS = -lcurl
