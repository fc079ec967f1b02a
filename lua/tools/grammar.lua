--- The command line, as the manual page and the shells' completions need it.
local commands = require "lm.cli.commands"
local declare = require "lm.manifest.declare"
local formats = require "lm.write.formats"
local options = require "lm.cli.options"

local grammar = {}

--- What a shell offers for a value: files, the store's tables, some words, or nothing.
---@alias lm.Offer "files"|"tables"|string[]

--- By an argument's name or what help calls an option's value, perhaps after its command.
---@type table<string, lm.Offer>
local OFFERS = {
  FILE = "files",
  PATH = "files",
  MANIFEST = "files",
  SCRIPT = "files",
  LEFT = "files",
  RIGHT = "files",
  TABLE = "tables",
  FORMAT = formats.names(),
  name = "tables",
  ["lm hooks name"] = declare.kinds "hook",
}

---@class lm.Level
---@field title string Such as "lm entity get".
---@field path string[]
---@field command lm.Command
---@field below { name: string, summary: string }[] A group's commands.
---@field options lm.Parameter[] Its own, and those of every command.

--- The program, then each group and command.
---@return lm.Level[]
function grammar.levels()
  local levels = commands.all() --[[@as table[] ]]
  table.insert(levels, 1, { path = {}, command = commands.find {} })
  for _, level in ipairs(levels) do
    level.title, level.below = table.concat({ "lm", table.unpack(level.path) }, " "), {}
    for i, name in ipairs(level.command.run and {} or commands.names(level.path)) do
      level.below[i] = { name = name, summary = assert(commands.find(commands.below(level.path, name))).summary }
    end
    level.options = { table.unpack(level.command.options or {}) }
    table.move(options.global, 1, #options.global, #level.options + 1, level.options)
  end
  return levels
end

---@param level lm.Level
---@param parameter lm.Parameter
---@return lm.Offer
function grammar.offer(level, parameter)
  local name = parameter.value or parameter[1]
  return OFFERS[level.title .. " " .. name] or OFFERS[name] or OFFERS[name:upper()] or {}
end

---@param parameter lm.Parameter
---@return boolean
function grammar.repeats(parameter)
  return parameter.count == "*" or parameter.count == "+"
end

--- Text as one word of a shell.
---@param text string
---@return string
function grammar.quoted(text)
  return "'" .. text:gsub("'", [['\'']]) .. "'"
end

--- A function for both shells. Given a command line, it prints the names in the store that is meant.
grammar.TABLES = [[
_lm_tables() {
  local program=$1 store= name kind rest
  while shift && [ $# -gt 0 ]; do
    case $1 in
      --store) if [ "${2-}" = = ]; then store=${3-}; else store=${2-}; fi ;;
      --store=*) store=${1#*=} ;;
    esac
  done
  LM_STORE=${store:-${LM_STORE-}} "$program" list -o csv 2>/dev/null | tail -n +2 |
    while IFS=, read -r name kind rest; do
      case $kind in '' | export) ;; *) printf '%s\n' "$name" ;; esac
    done
}
]]

return grammar
