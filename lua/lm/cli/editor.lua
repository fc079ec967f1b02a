--- Reads lines at a terminal with GNU Readline: editing, history and completion.
local complete = require "lm.cli.complete"
local readline = require "readline"
local signals = require "lm.core.signals"
local system = require "lm.core.system"

local editor = {}

local HISTORY_LINES = 1000

--- Loads the history, which $LM_HISTORY may move or, if empty, turn off.
function editor.open()
  readline.set_readline_name "lm"
  local history = os.getenv "LM_HISTORY" or (os.getenv "HOME" or "") .. "/.lm_history"
  readline.set_options { histfile = system.touch_private(history) and history or "", keeplines = HISTORY_LINES }
  readline.set_complete_function(function(line, from, to)
    readline.set_completion_append_character ""
    -- An error must not unwind through Readline.
    local ok, endings = pcall(complete.endings, line:sub(1, to - 1), _G)
    local words = {}
    for i, ending in ipairs(ok and endings or {}) do
      words[i] = line:sub(from, to - 1) .. ending
    end
    return words
  end)
end

--- The next line, or nil at the end. Readline is fed key by key, since its own loop outlasts Ctrl-C.
---@param prompt string
---@return string?
function editor.read(prompt)
  local line, done
  -- After Ctrl-C the next install takes over. The binding can remove a handler only from within it.
  readline.handler_install(prompt, function(entered)
    line, done = entered, true
    readline.handler_remove()
  end)
  while not done do
    if signals.await_input() then
      readline.read_char()
    end
  end
  if line and line:find "%S" then
    readline.add_history(line)
  end
  return line
end

editor.close = readline.save_history

return editor
