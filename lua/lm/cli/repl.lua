--- Runs Lua for `lm repl`: a script, or whatever is typed or piped in.
local errors = require "lm.errors"
local paths = require "lm.paths"
local signals = require "lm.core.signals"
local system = require "lm.core.system"

local repl = {}

--- Runs a file, in which `require` also finds the modules beside it.
---@param path string
---@param session lm.CliSession
---@return integer status
function repl.script(path, session)
  local chunk, message = loadfile(path, "t")
  if not chunk then
    errors.raise(tostring(message):find "^cannot open" and 404 or 400, "%s", message)
  end
  package.path = package.path .. ";" .. paths.folder(paths.absolute(path)) .. "/?.lua"
  local ok, failure = pcall(chunk --[[@as function]])
  if signals.interrupted() or failure == "not enough memory" then
    error(failure, 0)
  elseif not ok then
    session:note(tostring(failure))
  end
  return ok and 0 or 1
end

--- A `local` would be gone by the next line, so one that starts an entry is made a global.
---@param source string
---@return string
local function without_local(source)
  local variables, rest = source:match "^%s*local%s+([%w_%s,<>]+)(=.*)"
  return variables and variables:gsub("<%s*%a+%s*>", "") .. rest or (source:gsub("^%s*local%s+(function%s)", "%1"))
end

--- Compiles an entry as an expression, or else as statements.
---@param source string
---@return function? chunk
---@return string? message
---@return boolean? unfinished
local function compile(source)
  local expression, as_expression = load("return " .. source, "=stdin", "t")
  if expression then
    return expression
  end
  local statements, as_statements = load(without_local(source), "=stdin", "t")
  return statements,
    as_statements,
    (as_statements or ""):find "<eof>$" ~= nil or (as_expression or ""):find "<eof>$" ~= nil
end

--- Reads one entry, over as many lines as it takes, runs it and prints its results.
---@param read fun(prompt: string): string?
---@param session lm.CliSession
---@return boolean more False at the end of the input.
local function evaluate(read, session)
  local source = read "lm> "
  if not source then
    return false
  end
  local chunk, message, unfinished = compile(source)
  while not chunk do
    source = source .. "\n" .. (unfinished and read "... " or error(message, 0))
    chunk, message, unfinished = compile(source)
  end
  local results = table.pack(chunk())
  session:clear_progress()
  if results.n > 0 then
    print(table.unpack(results, 1, results.n))
  end
  return true
end

--- The prompt at a terminal. Errors and Ctrl-C end only the entry.
---@param session lm.CliSession
---@return integer status
local function converse(session)
  local editor = require "lm.cli.editor"
  editor.open()
  session:note(('lm %s. Try hub:list() or hub:get "NAME". Tab completes; Ctrl-D leaves.'):format(require("lm").version))
  repeat
    signals.catch(true)
    local ok, outcome = pcall(evaluate, editor.read, session)
    if not ok then
      session:note(signals.interrupted() and "" or tostring(outcome))
    end
  until ok and not outcome
  editor.close()
  session:note ""
  return 0
end

---@return string?
local function read_piped()
  return io.stdin:read "l"
end

--- Evaluates entries until the input ends. Piped input goes on after an error, and then fails.
---@param session lm.CliSession
---@return integer status
function repl.loop(session)
  if system.terminal_width(io.stdin) then
    require("lm.settings").at_prompt = true
    return converse(session)
  end
  local status = 0
  repeat
    local ok, outcome = pcall(evaluate, read_piped, session)
    if signals.interrupted() then
      error(outcome, 0)
    elseif not ok then
      session:note(tostring(outcome))
      status = 1
    end
  until ok and not outcome
  return status
end

return repl
