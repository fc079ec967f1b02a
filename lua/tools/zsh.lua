--- Returns the completion function for zsh.
local grammar = require "tools.grammar"

local HEAD = [[
#compdef lm
# Completion for lm, generated from its commands' definitions.
]]

local NAMES = [[
_lm_names() {
  local -a names=(${(f)"$(_lm_tables "${(Q)_lm_line[@]}")"})
  compadd "$@" -M 'm:{a-zA-Z}={A-Za-z}' -a names
}
]]

local GROUP = [[
%s() {
  local curcontext=$curcontext state line result
  local -a below=(
    %s
  )
  _arguments -s -C \
    %s \
    '(-)1: :->command' '(-)*:: :->rest' && return
  case $state in
    command) _describe command below ;;
    rest) _call_function result %s_$words[1] && return result ;;
  esac
}
]]

local COMMAND = [[
%s() {
  _arguments -s -S \
    %s
}
]]

local START = [[
local -a _lm_line=("${words[@]}")
_lm_command "$@"
]]

local ACTIONS = { files = "_files", tables = "_lm_names" }

--- The end of a specification of `_arguments`: what a value is called, and what is offered for it.
---@param level lm.Level
---@param parameter lm.Parameter
---@return string
local function value(level, parameter)
  local offer = grammar.offer(level, parameter)
  local action = ACTIONS[offer] or offer[1] and "(" .. table.concat(offer --[[@as string[] ]], " ") .. ")" or " "
  return (":%s:%s"):format((parameter.value or parameter[1]):gsub(":", "\\:"), action)
end

---@param level lm.Level
---@return string
local function specifications(level)
  local list = {}
  for _, option in ipairs(level.options) do
    for spelling in option[1]:gmatch "%S+" do
      local joining = not option.value and "" or #spelling == 2 and "+" or "="
      local help = "[" .. option[2]:gsub("[][:\\]", "\\%0") .. "]" .. (option.value and value(level, option) or "")
      list[#list + 1] = grammar.quoted((grammar.repeats(option) and "*" or "") .. spelling .. joining .. help)
    end
  end
  for i, argument in ipairs(level.command.arguments or {}) do
    list[#list + 1] = grammar.quoted((grammar.repeats(argument) and "*" or i) .. value(level, argument))
  end
  return table.concat(list, " \\\n    ")
end

---@return string
return function()
  local parts = { HEAD, grammar.TABLES, NAMES }
  for _, level in ipairs(grammar.levels()) do
    local name, below = table.concat({ "_lm_command", table.unpack(level.path) }, "_"), {}
    for i, one in ipairs(level.below) do
      below[i] = grammar.quoted(one.name .. ":" .. one.summary)
    end
    parts[#parts + 1] = level.command.run and COMMAND:format(name, specifications(level))
      or GROUP:format(name, table.concat(below, "\n    "), specifications(level), name)
  end
  return table.concat(parts, "\n") .. "\n" .. START
end
