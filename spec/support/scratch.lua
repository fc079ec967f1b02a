--- A temporary folder for one spec, with files in it and the program run there.
local lfs = require "lfs"

local Scratch = {}
Scratch.__index = Scratch

local ROOT = lfs.currentdir()
local BIN = ROOT .. "/" .. (os.getenv "LM_BUILD" or "build") .. "/bin"

local function quoted(word)
  return "'" .. word:gsub("'", [['\'']]) .. "'"
end

--- `local dir <close> = scratch { ["a.csv"] = "id\n1\n" }`
local function scratch(files)
  local maker <close> = assert(io.popen "mktemp -d")
  local dir = setmetatable({ folder = maker:read "l" }, Scratch)
  for name, content in pairs(files or {}) do
    dir:write(name, content)
  end
  return dir
end

function Scratch:path(name)
  return self.folder .. "/" .. name
end

function Scratch:write(name, content)
  for position in name:gmatch "()/" do
    lfs.mkdir(self:path(name:sub(1, position)))
  end
  local file <close> = assert(io.open(self:path(name), "wb"))
  assert(file:write(content))
  return self:path(name)
end

--- The file's content, or nil if there is no such file.
function Scratch:read(name)
  local file <close> = io.open(self:path(name), "rb")
  return file and file:read "a"
end

--- Runs a shell command with `lm` on PATH. Returns its output, its error output and its status.
function Scratch:run(command)
  local script = "cd %s && unset LM_STORE && export ROOT=%s PATH=%s:$PATH && bash -o pipefail -c %s </dev/null 2>%s"
  local errors = self.folder .. ".stderr"
  script = script:format(quoted(self.folder), quoted(ROOT), quoted(BIN), quoted(command), errors)
  local process = assert(io.popen(script))
  local out = process:read "a"
  local _, _, status = process:close()
  local file <close> = assert(io.open(errors))
  os.remove(errors)
  return out, file:read "a", status
end

--- The output of a command that must succeed.
function Scratch:ok(command)
  local out, err, status = self:run(command)
  assert(status == 0, ("%s\nexit status %d\n%s"):format(command, status, err))
  return out
end

function Scratch:__close()
  os.execute("rm -rf " .. quoted(self.folder))
end

return scratch
