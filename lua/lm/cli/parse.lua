--- Reads a command line. Only the command that it names is loaded.
local argparse = require "argparse"
local commands = require "lm.cli.commands"
local errors = require "lm.errors"
local options = require "lm.cli.options"

local parse = {}

---@param path string[]
---@return string
local function title(path)
  return table.concat({ "lm", table.unpack(path) }, " ")
end

---@param parser table
---@param parameters? lm.Parameter[]
---@return table[] added
local function add_options(parser, parameters)
  local added = {}
  for i, option in ipairs(parameters or {}) do
    local element = option.value and parser:option(option[1], option[2]):argname(option.value)
      or parser:flag(option[1], option[2])
    added[i] = element:count(option.count or "?"):convert(option.convert or tostring)
  end
  return added
end

--- A command with its arguments and the options that it needs.
---@param path string[]
---@param command lm.Command
---@return string
function parse.synopsis(path, command)
  local words = { title(path), not command.run and "COMMAND" or nil }
  local shapes = { [1] = "%s", ["?"] = "[%s]", ["+"] = "%s...", ["*"] = "[%s...]" }
  for _, argument in ipairs(command.arguments or {}) do
    words[#words + 1] = shapes[argument.count or 1]:format(argument[1]:upper())
  end
  for _, option in ipairs(command.options or {}) do
    if option.count == 1 or option.count == "+" then
      words[#words + 1] = option[1]:match "%S+$" .. " " .. option.value
    end
  end
  return table.concat(words, " ") .. " [options]"
end

---@param path string[]
---@param command lm.Command
---@return table parser
local function parser_of(path, command)
  local parser =
    argparse(title(path), command.summary):add_help(false):usage("Usage: " .. parse.synopsis(path, command))
  parser:help_max_width(100):help_description_margin(26)
  for _, argument in ipairs(command.arguments or {}) do
    local element = parser:argument(argument[1]:upper(), argument[2]):target(argument[1])
    element:args(argument.count or 1):convert(argument.convert or tostring)
  end
  parser:group("Options", table.unpack(add_options(parser, command.options)))
  parser:group("Options of every command", table.unpack(add_options(parser, options.global)))
  return parser
end

--- The help of a command, or of a group.
---@param path string[]
---@return string
function parse.help(path)
  local command = commands.find(path) --[[@as lm.Command]]
  local parser = parser_of(path, command)
  if command.run then
    return parser:epilog("Example:\n   " .. command.example):get_help() .. "\n"
  end
  for _, name in ipairs(commands.names(path)) do
    parser:command(name, assert(commands.find(commands.below(path, name))).summary)
  end
  return parser:epilog(("`%s COMMAND --help` gives a command's options and an example."):format(title(path))):get_help()
    .. "\n"
end

--- The long spelling of the option that `word` names, if it takes a value.
---@param word string
---@param command lm.Command
---@return string?
local function taking_value(word, command)
  for _, parameters in ipairs { options.global, command.options } do
    for _, option in ipairs(parameters) do
      if option.value and (" " .. option[1] .. " "):find(" " .. word .. " ", 1, true) then
        return option[1]:match "%S+$"
      end
    end
  end
end

--- A command line, split into the command and the rest.
---@class lm.Line
---@field path string[]
---@field command lm.Command
---@field words string[] For argparse.
---@field unknown? string A word that should have named a command.
---@field help? boolean
---@field version? boolean

--- Values are tied to their options here, or argparse would take the one in `--sort -amount` for another option.
--- Arguments go last, after `--`, or it would do the same with the key `-4`.
---@param arg string[]
---@return lm.Line
function parse.split(arg)
  local line = { path = {}, command = assert(commands.find {}), words = {} }
  local at, arguments = 1, {}
  while at <= #arg and arg[at] ~= "--" and not line.unknown do
    local word, following = arg[at], arg[at + 1]
    local option = taking_value(word, line.command)
    if option and following and not following:find "^%-%-%a" then
      table.insert(line.words, option .. "=" .. following)
      at = at + 1
    elseif word == "-h" or word == "--help" or word == "help" and not line.command.run then
      line.help = true
    elseif word == "--version" then
      line.version = true
    elseif line.command.run and not word:find "^%-%D" then
      table.insert(arguments, word)
    elseif word:find "^%-" then
      table.insert(line.words, word)
    elseif commands.find(commands.below(line.path, word)) then
      table.insert(line.path, word)
      line.command = assert(commands.find(line.path))
    else
      line.unknown = word
    end
    at = at + 1
  end
  table.move(arg, at + 1, #arg, #arguments + 1, arguments)
  line.words[#line.words + 1] = arguments[1] and "--"
  table.move(arguments, 1, #arguments, #line.words + 1, line.words)
  return line
end

--- The line's arguments and options by name, or what is wrong with it.
---@param line lm.Line
---@return table<string, any>? args
---@return string? message
function parse.arguments(line)
  if line.unknown then
    local advice = line.unknown:find "%.lua$" and ("did you mean lm build %s?"):format(line.unknown)
      or require("lm.names").advice(line.unknown, commands.names(line.path))
    advice = advice .. (line.command.elsewhere and "; " .. line.command.elsewhere or "")
    return nil, ("%s has no command %s; %s"):format(title(line.path), errors.show(line.unknown), advice)
  elseif not line.command.run then
    return nil,
      ("%s needs a command; use one of: %s"):format(title(line.path), table.concat(commands.names(line.path), ", "))
  end
  local ok, result = parser_of(line.path, line.command):pparse(line.words)
  if not ok then
    return nil, (result:gsub("\nDid you mean", "; did you mean"))
  end
  return result
end

--- What follows a message about wrong usage.
---@param line lm.Line
---@return string
function parse.reminder(line)
  return ("Usage: %s\nSee `%s --help`."):format(parse.synopsis(line.path, line.command), title(line.path))
end

return parse
