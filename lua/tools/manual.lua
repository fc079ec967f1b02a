--- Returns the manual page, lm(1).
local grammar = require "tools.grammar"
local options = require "lm.cli.options"
local parse = require "lm.cli.parse"

local HEAD = [[
.TH LM 1 "" "lm %s" "User Commands"
.ad l
.nh
.SH NAME
lm \- land, fuse and join tables
.SH SYNOPSIS
.B lm
.I COMMAND
[options]
.SH DESCRIPTION
%s
A manifest, written in Lua, declares the work, and one SQLite file, the store, keeps the result.
.SH OPTIONS
Every command takes these, anywhere on the line.]]

local TAIL = [[
.SH ENVIRONMENT
.TP
.B LM_STORE
The store, unless \fB\-\-store\fR names one.
.TP
.BR LM_ASK_ENDPOINT ", " LM_ASK_MODEL ", " LM_ASK_KEY
The language model of \fBlm ask\fR.
.TP
.B LM_HISTORY
Where the prompt keeps its history.
Default: ~/.lm_history.
.TP
.B SPARK_HOME
The folder that has bin/spark\-submit.
.TP
.B TMPDIR
Where rows wait that do not fit in memory.
.SH EXIT STATUS
0 when the command is done, 1 when it failed, 2 for a wrong command line,
3 for a gate that you asked for, such as \fB\-\-fail\fR, and 130 when it was interrupted.
.SH SEE ALSO
The pages in share/doc/lm, under the prefix that lm is installed in, describe manifests and every topic.
]]

--- Text that roff prints as it is, but for `code`, which is bold.
---@param text string
---@return string
local function roff(text)
  local escapes = { ["\\"] = "\\e", ["-"] = "\\-", ["'"] = "\\(aq", ["~"] = "\\(ti", ["^"] = "\\(ha" }
  return (text:gsub(".", escapes):gsub("`(.-)`", "\\fB%1\\fR"):gsub("^%.", "\\&."))
end

---@param lines string[]
---@param parameters? lm.Parameter[]
local function add_parameters(lines, parameters)
  for _, one in ipairs(parameters or {}) do
    local term = one[1]:find "^%-" and "\\fB" .. roff((one[1]:gsub(" ", ", "))) or "\\fI" .. one[1]:upper()
    local value = one.value and " \\fI" .. roff(one.value) or ""
    lines[#lines + 1] = (".TP\n%s%s\\fR\n%s"):format(term, value, roff(one[2]))
  end
end

---@return string
return function()
  local levels = grammar.levels()
  local lines = { HEAD:format(require("lm").version, roff(table.remove(levels, 1).command.summary)) }
  add_parameters(lines, options.global)
  lines[#lines + 1] = ".SH COMMANDS"
  for _, level in ipairs(levels) do
    local command = level.command
    lines[#lines + 1] = (".SS %s\n%s"):format(roff(parse.synopsis(level.path, command)), roff(command.summary))
    add_parameters(lines, command.arguments)
    add_parameters(lines, command.options)
    lines[#lines + 1] = command.example and (".PP\nExample:\n\\fB%s\\fR"):format(roff(command.example))
  end
  return table.concat(lines, "\n") .. "\n" .. TAIL
end
