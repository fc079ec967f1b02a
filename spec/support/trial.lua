--- A command that is run again and again from the same files, with another fault each time.
local hubs = require "spec.support.hubs"
local lfs = require "lfs"
local scratch = require "spec.support.scratch"

local Trial = {}
Trial.__index = Trial

local BUILD = lfs.currentdir() .. "/" .. (os.getenv "LM_BUILD" or "build")
local SHIM = BUILD .. "/lib/faults.so"
local compiled

--- All that a store shows, or nil if there is none. It must pass its check.
function Trial.contents(path)
  local hub <close> = hubs.open(path)
  if not hub.store:exists() then
    return nil
  end
  hub:check()
  local parts = { hubs.text(hub:listing "rejects") }
  for _, node in ipairs(hub:list()) do
    parts[#parts + 1] = node.kind ~= "export" and hubs.csv(hub, node.name) or nil
  end
  return table.concat(parts, "\n")
end

function Trial:files()
  local files = {}
  for name in lfs.dir(self.dir.folder) do
    files[name] = lfs.attributes(self.dir:path(name), "mode") == "file" and self.dir:read(name) or nil
  end
  return files
end

function Trial:state()
  return { store = Trial.contents(self.dir:path(self.store)), export = self.dir:read "out.csv" }
end

--- Puts the files back as they were, and runs the command.
function Trial:run(fault)
  for name in lfs.dir(self.dir.folder) do
    os.remove(self.dir:path(name))
  end
  for name, content in pairs(self.start) do
    self.dir:write(name, content)
  end
  local line = "cd %s && FAULT='%s' LD_PRELOAD=%s LM_STORE= exec %s/bin/lm --threads 1 %s 2>&1 >/dev/null"
  local process = assert(io.popen(line:format(self.dir.folder, fault, SHIM, BUILD, self.command)))
  local said = process:read "a"
  local _, how, status = process:close()
  return how .. " " .. status, said
end

--- How many such calls the command makes.
function Trial:count(calls)
  local ending, said = self:run(calls .. " 0 once")
  assert(ending == "exit 0", said)
  return math.tointeger(said:match "calls: (%d+)")
end

local ENDINGS = {
  once = { ["exit 0"] = "", ["exit 1"] = "^Error %d+: " },
  always = { ["exit 0"] = "", ["exit 1"] = "" },
  kill = { ["signal 9"] = "", ["exit 0"] = "" },
  interrupt = { ["exit 0"] = "", ["exit 130"] = "Interrupted" },
}

--- Raises unless the fault leaves the old state or the new. Returns "old" or "new".
function Trial:suffer(calls, number, effect)
  local fault = ("%s %d %s"):format(calls, number, effect)
  local ending, said = self:run(fault)
  local function expect(holds, what)
    assert(holds, ("lm %s, with the fault %s: %s (%s)\n%s"):format(self.command, fault, what, ending, said))
  end
  if calls == "libc" then -- Lua and the system have words of their own for code that cannot be loaded.
    expect(ending:find "^exit", "a crash")
  else
    expect(ENDINGS[effect][ending] and said:find(ENDINGS[effect][ending]), "a wrong ending")
    expect(not (said:find "traceback" or calls ~= "read" and said:find "damaged"), "a wrong message")
  end
  for name in lfs.dir(self.dir.folder) do
    local known = self.start[name] or name == self.store or name == "out.csv" or name:find "^%.%.?$"
    local leftover = name:find "%-unfinished" or name:find "^%.lm%-"
    expect(
      known or name:find "%-wal$" or name:find "%-shm$" or leftover and (effect ~= "once" or calls == "libc"),
      name .. " is left"
    )
  end
  local read, now = pcall(self.state, self)
  expect(read, tostring(now))
  local is_new = now.store == self.new.store
  expect(is_new or now.store == self.old.store, "the store is torn")
  expect(now.export == self.old.export or is_new and now.export == self.new.export, "the export is torn")
  expect(ending ~= "exit 0" or is_new and now.export == self.new.export, "the run is lost")
  if is_new and now.export ~= self.new.export or effect == "kill" and self.command:find "^build" then
    self.dir:ok "lm build job.lua"
    expect(self.dir:read "out.csv" == self.new.export, "the next build does not catch up")
    expect(not self.dir:read "lm.db-unfinished", "the next build leaves a file")
  end
  return is_new and "new" or "old"
end

function Trial:__close()
  local _dir <close> = self.dir
end

--- `setup` is a shell command that leads to the old state. `store` is the one that `command` writes.
function Trial.new(files, setup, command, store)
  compiled = compiled or assert(os.execute("cc -O1 -D_GNU_SOURCE -shared -fPIC spec/faults/shim.c -o " .. SHIM))
  local self = setmetatable({ dir = scratch(files), command = command, store = store or "lm.db" }, Trial)
  self.dir:ok(setup)
  self.start, self.old = self:files(), self:state()
  self.dir:ok("lm " .. command)
  self.new = self:state()
  assert(self.old.store ~= self.new.store, "the command changes nothing")
  return self
end

return Trial
