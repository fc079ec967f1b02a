--- `lm build --watch`: builds, then again after each change, until interrupted.
local errors = require "lm.errors"
local system = require "lm.core.system"

local PAUSE_MS = 200

---@param files string[]
---@return string
local function stamps(files)
  local all = {}
  for i, path in ipairs(files) do
    all[i] = path .. " " .. (system.stamp(path) or "")
  end
  table.sort(all)
  return table.concat(all, "\n")
end

--- Returns once the files differ from `built` and have then been still for a moment.
---@param files fun(): string[]
---@param built string
local function await_change(files, built)
  local now = built
  repeat
    system.sleep(PAUSE_MS)
    local before = now
    now = stamps(files())
  until now ~= built and now == before
end

---@param session lm.CliSession
---@param manifests string[]
---@param build fun()
return function(session, manifests, build)
  while true do
    local files = session:hub():inputs(manifests)
    local built = stamps(files())
    local done, failure = xpcall(build, errors.traced)
    if not done and (not errors.is(failure) or require("lm.core.signals").interrupted()) then
      error(failure, 0)
    elseif not done then
      session:note(tostring(failure))
    end
    session:note "Watching for changes; Ctrl-C stops."
    await_change(files, built)
  end
end
