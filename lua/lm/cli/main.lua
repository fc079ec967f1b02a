--- The program: runs one command line, and turns its outcome into an exit status.
local Session = require "lm.cli.session"
local errors = require "lm.errors"
local parse = require "lm.cli.parse"
local signals = require "lm.core.signals"
local status = require "lm.cli.status"

---@param line lm.Line
---@param session lm.CliSession
---@return integer status
local function dispatch(line, session)
  if line.version then
    session:print(("lm %s\n"):format(require("lm").version))
    return status.DONE
  elseif not line.unknown and (line.help or #line.path + #line.words == 0) then
    session:print(parse.help(line.path))
    return line.help and status.DONE or status.WRONG_USAGE
  end
  local args, message = parse.arguments(line)
  if not args then
    session:misused(message --[[@as string]])
  end
  session.args = args --[[@as table]]
  session:expect_printable()
  return line.command.run(session.args, session) or status.DONE
end

---@param failure any
---@return lm.Error|string
local function with_traceback(failure)
  return errors.is(failure) and failure or debug.traceback("lm has a bug: " .. tostring(failure), 2)
end

---@param arg string[]
---@return integer status
return function(arg)
  local session, line = Session.new(), nil
  local ok, outcome = xpcall(function()
    local _session <close> = session
    signals.catch()
    line = parse.split(arg)
    return dispatch(line, session)
  end, with_traceback)
  if ok then
    return outcome
  elseif signals.interrupted() then
    session:note "Interrupted."
    return status.INTERRUPTED
  end
  session:note(tostring(outcome == "not enough memory" and errors.new(500, "out of memory") or outcome))
  if line and session.was_misused then
    session:note(parse.reminder(line))
    return status.WRONG_USAGE
  end
  return status.FAILED
end
