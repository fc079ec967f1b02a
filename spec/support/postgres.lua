--- PostgreSQL on loopback: `it("...", with_postgres(function(pg) end))`. `pg.url` needs no password.
--- `pg.sql(statements)` gives psql's output. The user "guarded" has `pg.password`.
local server = require "spec.support.server"

local initdb = server.find("/usr/lib/postgresql/*/bin/initdb", "initdb")
local PASSWORD = "p@ss word'1"

--- PostgreSQL refuses to run as root.
local AS_OWNER = '$([ "$(id -u)" = 0 ] && echo setpriv --reuid=postgres --regid=postgres --clear-groups) '

return server.needed(initdb, "PostgreSQL is not installed; install Debian's postgresql", function()
  local bin, port = initdb:match ".*/", server.ports(1)
  local url = ("postgresql://lm@127.0.0.1:%d/postgres"):format(port)
  local dir = server.start {
    prepare = function(dir)
      dir:ok '[ "$(id -u)" != 0 ] || chown postgres .'
      dir:ok("unset LD_PRELOAD; " .. AS_OWNER .. initdb .. " -D data -U lm -A trust -E UTF8 --locale=C --no-sync")
      dir:write("data/pg_hba.conf", "host all guarded 127.0.0.1/32 scram-sha-256\nhost all all 127.0.0.1/32 trust\n")
    end,
    command = ("%s%spostgres -D data -F -h 127.0.0.1 -p %d -k ''"):format(AS_OWNER, bin, port),
    signal = "QUIT",
    ready = function(dir)
      return select(3, dir:run(("%spg_isready -d %s"):format(bin, url))) == 0
    end,
  }
  local function sql(statements)
    dir:write("statements.sql", statements)
    return dir:ok(("%spsql -XqAt -v ON_ERROR_STOP=1 -d %s -f statements.sql"):format(bin, url))
  end
  sql(("CREATE USER guarded PASSWORD $$%s$$"):format(PASSWORD))
  return { url = url, port = port, password = PASSWORD, sql = sql }
end)
