--- What a command works with: the store, and the user's terminal.
local errors = require "lm.errors"
local names = require "lm.names"
local system = require "lm.core.system"
local write = require "lm.core.write"

---@class lm.CliSession
---@field args table<string, any> The command line, with the options of every command.
---@field was_misused? boolean
---@field private opened? lm.Hub
---@field private progress_due number When the progress line may next be drawn.
---@field private progress_shown? boolean
local Session = {}
Session.__index = Session

local PROGRESS_EVERY = 0.1

---@return lm.CliSession
function Session.new()
  return setmetatable({ args = {}, progress_due = system.clock() + PROGRESS_EVERY }, Session)
end

--- The store that the command line names, with its threads and memory. It is closed with the session.
---@return lm.Hub
function Session:hub()
  self.opened = self.opened
    or require("lm").open(self.args.store, {
      threads = self.args.threads,
      memory = self.args.memory,
      notify = function(message)
        self:note(message)
      end,
      progress = system.terminal_width(io.stderr) and function(name, rows)
        self:progress(name, rows)
      end,
    })
  return self.opened
end

function Session:__close()
  self:clear_progress()
  local _hub <close> = self.opened
end

--- Redraws the progress line, which is cleared before anything else is printed.
---@param name string
---@param rows? integer
function Session:progress(name, rows)
  if system.clock() < self.progress_due then
    return
  end
  self.progress_due, self.progress_shown = system.clock() + PROGRESS_EVERY, true
  local count = rows and ": " .. names.count(rows, "row") or ""
  -- Wrapping is off meanwhile, so that a narrow terminal does not fill up with lines.
  io.stderr:write("\r\27[?7l" .. write.display(name) .. count .. "\27[K\27[?7h")
end

function Session:clear_progress()
  if self.progress_shown then
    self.progress_shown = false
    io.stderr:write "\r\27[K"
  end
end

--- Tells the user something that is not a result.
---@param message string Without a final line end.
function Session:note(message)
  self:clear_progress()
  io.stderr:write(message:gsub("[^\n\t]+", write.display) .. "\n")
end

--- Prints a result.
---@param text string With its final line end.
function Session:print(text)
  self:clear_progress()
  local output <close> = write.stream(io.stdout, "the output")
  output:write(text)
end

--- Refuses a command line that its definition alone lets through.
---@param message string
function Session:misused(message)
  self.was_misused = true
  errors.raise(400, "%s", message)
end

--- Asks a question that has yes or no for an answer.
---@param question string
---@return boolean? yes Nil when there is no terminal to ask at.
function Session:ask(question)
  if not (system.terminal_width(io.stdin) and system.terminal_width(io.stderr)) then
    return nil
  end
  self:clear_progress()
  io.stderr:write(write.display(question) .. " [y/N] ")
  local answer = (io.stdin:read "l" or ""):lower():match "^%s*(%a*)%s*$"
  return answer == "y" or answer == "yes"
end

--- The format that the user asked for, unless it is the table for people.
---@return string?
function Session:data_format()
  return self.args.output ~= "table" and self.args.output or nil
end

--- Refuses a format that would garble the terminal, before any work is done.
function Session:expect_printable()
  local name = not self.args.to and self:data_format()
  if name and system.terminal_width(io.stdout) and assert(require("lm.write.formats").named(name)).is_binary then
    self:misused(("--output: a terminal cannot show %s; send it to a file, as in > rows.%s"):format(name, name))
  end
end

--- How many rows `show` will print, if not all.
---@return integer?
function Session:most_rows()
  return not self:data_format() and not self.args.limit and require("lm.write.table").ROWS or nil
end

--- Prints rows in the format that the user asked for.
---@param flow lm.Flow
---@param whole? boolean A table too shows every row.
---@return lm.Written
function Session:show(flow, whole)
  self:clear_progress()
  local settings = { verbatim = self.args.verbatim, most = not whole and self:most_rows() or nil }
  local written = require("lm.write.deliver").stream(flow, self.args.output or "table", io.stdout, settings)
  if written.more then
    self:note(("These are the first %d rows; -o csv, -o json and -o jsonl give them all."):format(written.rows))
  end
  self:note_guarded(written.guarded)
  return written
end

--- The same for rows of text that Lua holds.
---@param headings string[] Of the columns.
---@param rows table[] Keyed by column name.
function Session:show_texts(headings, rows)
  local columns = {}
  for i, name in ipairs(headings) do
    columns[i] = { name = name, type = "text" }
  end
  self:show(require("lm.flow").of_rows("rows", columns, rows))
end

---@param guarded integer How many cells got a leading apostrophe.
function Session:note_guarded(guarded)
  if guarded > 0 then
    local cells = names.count(guarded, "cell")
    self:note(cells .. " that a spreadsheet would run got a leading '; --verbatim turns that off.")
  end
end

return Session
