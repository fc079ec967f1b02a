--- Decides whether a user's function is treated as pure.
local settings = require "lm.settings"
local steps = require "lm.core.step"

--- Each thread has a Lua state for each pure function. Unasked, those are made only with this much budget a thread.
local AMPLE = 128 << 20

--- Whether a function can reach nothing but its arguments, and so cannot tell where or how often it is called.
--- Globals come by an upvalue too. The methods of strings come by none.
---@param fn function
---@return boolean
local function is_closed(fn)
  local info = debug.getinfo(fn, "Su")
  return info.what ~= "C" and info.nups == 0 and require("lm.call.libraries").are_usual()
end

---@param fn function
---@param promised? boolean What the user has said.
---@return boolean
return function(fn, promised)
  if promised ~= nil then
    return promised
  end
  -- Ctrl-C stops a function only in the main state. Elsewhere it ends the process, and so the prompt.
  local has_room = settings.memory == 0 or settings.memory >= AMPLE * steps.threads()
  return has_room and not settings.at_prompt and is_closed(fn)
end
