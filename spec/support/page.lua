--- Runs the examples of a Markdown page. A fenced block with `title=NAME` is a file. A `console`
--- block holds `$ command` lines, each followed by its output, where a line `...` stands for any
--- lines and `...` inside a line for any text. A command goes on after a line that ends in `\`.
local page = {}

local function lines_of(text)
  local lines = {}
  for line in text:gmatch "([^\n]*)\n?" do
    lines[#lines + 1] = line
  end
  while lines[#lines] == "" do
    lines[#lines] = nil
  end
  return lines
end

--- The fenced blocks, each a list of lines with its `info` string and the `line` of its fence.
local function blocks_of(markdown)
  local blocks, open = {}, nil
  for number, line in ipairs(lines_of(markdown)) do
    local indent, fence, info = line:match "^( *)(```+)%s*(.*)"
    if not open then
      open = fence and { indent = #indent, fence = fence, info = info, line = number }
    elseif fence == open.fence and info == "" then
      blocks[#blocks + 1], open = open, nil
    else
      open[#open + 1] = line:sub(open.indent + 1)
    end
  end
  assert(not open, "a fenced block is never closed")
  return blocks
end

--- A console block's commands, each a list of output lines with its `text` and `line`.
local function commands_of(block)
  local commands = {}
  for i, line in ipairs(block) do
    local last = commands[#commands]
    if last and last.text:find "\\$" then
      last.text = last.text .. "\n" .. line
    elseif line:find "^%$ " then
      commands[#commands + 1] = { text = line:sub(3), line = block.line + i }
    else
      table.insert(assert(last, ("line %d: output before any command"):format(block.line + i)), line)
    end
  end
  return commands
end

local function fits(shown, printed, i, j)
  if not shown[i] then
    return not printed[j]
  elseif shown[i] == "..." then
    for rest = j, #printed + 1 do
      if fits(shown, printed, i + 1, rest) then
        return true
      end
    end
    return false
  end
  local pattern = shown[i]:gsub("%p", "%%%0"):gsub("%%%.%%%.%%%.", ".*")
  return printed[j] ~= nil and printed[j]:find("^" .. pattern .. "$") ~= nil and fits(shown, printed, i + 1, j + 1)
end

local BROKEN_PIPE = 141

local function fault_of(command, dir)
  local out, err, status = dir:run(command.text)
  local shown = table.concat(command, "\n")
  -- An ellipsis may not hide a refusal or a crash.
  local hidden = (status > 3 and status ~= BROKEN_PIPE) or (err:find "%f[^\0\n]Error" and not shown:find "Error")
  if hidden or not fits(lines_of(shown), lines_of(out .. err), 1, 1) then
    local report = "line %d: $ %s\nThe page shows:\n%s\nIt printed, with status %d:\n%s"
    return report:format(command.line, command.text, shown, status, out .. err)
  end
end

--- Runs the page in the scratch folder `dir`. Returns a report on the first command that does not
--- print what the page shows, or nil.
function page.fault(markdown, dir)
  for _, block in ipairs(blocks_of(markdown)) do
    local file = block.info:match "%f[%w]title=(%S+)"
    if file then
      dir:write(file, table.concat(block, "\n") .. "\n")
    elseif block.info == "console" then
      for _, command in ipairs(commands_of(block)) do
        local fault = fault_of(command, dir)
        if fault then
          return fault
        end
      end
    end
  end
end

return page
