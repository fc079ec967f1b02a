--- Returns the completion script for bash.
local grammar = require "tools.grammar"

local COMPLETE = [=[
_lm() {
  local command=lm position=1 key= word i
  for ((i = 1; i < COMP_CWORD; i++)); do
    word=${COMP_WORDS[i]}
    if [[ $word == = ]]; then
      continue
    elif [[ $key ]]; then
      key=
    elif [[ $word == -* ]]; then
      [[ ${_lm_offers[$command $word]+set} ]] && key="$command $word"
    elif [[ ${_lm_offers[$command $word -]+set} ]]; then
      command+=" $word"
    else
      position=$((position + 1))
    fi
  done
  word=${2-}
  [[ -z $key && $word == -* ]] && key="$command -"
  local offer=${_lm_offers[${key:-$command $position}]-${_lm_offers[$command *]-}} name
  COMPREPLY=()
  case $offer in
    files) compopt -o default ;;
    tables)
      while IFS= read -r name; do
        printf -v name %q "$name"
        [[ ${name,,} == "${word,,}"* ]] && COMPREPLY+=("$name")
      done < <(_lm_tables "${COMP_WORDS[@]}")
      ;;
    *) mapfile -t COMPREPLY < <(compgen -W "$offer" -- "$word") ;;
  esac
  return 0
}

complete -F _lm lm
]=]

local HEAD = [[
# Completion for lm, generated from its commands' definitions.
# A key is a command and then "-" for its options, an option, or the place of an argument.
declare -gA _lm_offers=(]]

---@param level lm.Level
---@param add fun(key: string|integer, offer: lm.Offer)
local function add_level(level, add)
  local spellings, names = {}, {}
  for _, option in ipairs(level.options) do
    for spelling in option[1]:gmatch "%S+" do
      spellings[#spellings + 1] = spelling
      if option.value then
        add(spelling, grammar.offer(level, option))
      end
    end
  end
  add("-", spellings)
  for i, argument in ipairs(level.command.arguments or {}) do
    add(grammar.repeats(argument) and "*" or i, grammar.offer(level, argument))
  end
  for i, below in ipairs(level.below) do
    names[i] = below.name
  end
  if names[1] then
    add(1, names)
  end
end

---@return string
return function()
  local lines = { HEAD }
  for _, level in ipairs(grammar.levels()) do
    add_level(level, function(key, offer)
      local words = type(offer) == "table" and table.concat(offer, " ") or offer --[[@as string]]
      lines[#lines + 1] = ("  [%s]=%s"):format(grammar.quoted(level.title .. " " .. key), grammar.quoted(words))
    end)
  end
  return table.concat(lines, "\n") .. "\n)\n\n" .. grammar.TABLES .. "\n" .. COMPLETE
end
