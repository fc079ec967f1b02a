--- Starts servers on loopback, each once a run. A server lives as long as a pipe from this process
--- stays open, so it stops however the run ends.
local busted = require "busted"
local scratch = require "spec.support.scratch"
local socket = require "socket"

local server = {}

--- Ports that nothing listens on.
function server.ports(count)
  local listeners, ports = {}, {}
  for i = 1, count do
    listeners[i] = assert(socket.bind("127.0.0.1", 0))
    ports[i] = tonumber((select(2, listeners[i]:getsockname())))
  end
  for _, listener in ipairs(listeners) do
    listener:close()
  end
  return table.unpack(ports)
end

--- The first of these programs that exists. Each is a word of the shell.
function server.find(...)
  local finder <close> = assert(io.popen(('for p in %s; do command -v "$p"; done'):format(table.concat({ ... }, " "))))
  return finder:read("a"):match "[^\n]+"
end

--- Runs `command` in a new folder, after `prepare(dir)`, and waits until `ready(dir)`. In the end it
--- gets `signal`, and the folder is removed along with `litter`, the files that it leaves elsewhere.
function server.start(spec)
  local dir = scratch()
  spec.prepare(dir)
  local script =
    "cd %s; unset LD_PRELOAD; %s >log 2>&1 & echo $! >pid; trap '' INT; cat; kill -%s $!; wait; rm -rf %s %s"
  local lifeline =
    assert(io.popen(script:format(dir.folder, spec.command, spec.signal, dir.folder, spec.litter or ""), "w"))
  busted.subscribe({ "exit" }, function()
    lifeline:close()
    return nil, true
  end)
  local deadline = socket.gettime() + 90
  while not spec.ready(dir) do
    local alive = select(3, dir:run '[ ! -s pid ] || kill -0 "$(cat pid)"') == 0
    assert(alive and socket.gettime() < deadline, ("%s did not start:\n%s"):format(spec.command, dir:read "log"))
    socket.sleep(0.1)
  end
  return dir
end

--- Makes `with(fn)`, the body of a spec that needs a server: `it("...", with(function(running) end))`.
--- Without `program` the spec is pending, or in CI fails.
function server.needed(program, advice, start)
  local running
  return function(fn)
    return function()
      if not program then
        assert(os.getenv "CI" ~= "true", advice)
        -- The `pending` that ends a spec is a global of spec files only, so take it from its source.
        return require "busted.core"().pending(advice)
      end
      running = running or table.pack(pcall(start))
      fn(select(2, assert(table.unpack(running))))
    end
  end
end

return server
