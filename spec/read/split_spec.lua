local csv = require "lm.core.csv"
local inputs = require "lm.core.input"
local scratch = require "spec.support.scratch"

local PLAIN = { "a", "17", "é", " ", "some longer words", ("x"):rep(61), 'x"' }
local QUOTED = { "a", ",", '""', "é", " ", "some longer words", ("x"):rep(61), "\n", "\r\n", "\r" }
local LINE_ENDS = { "\n", "\n", "\r\n", "\r", "\n\n" }

local function pieces(list, kinds)
  local text = ""
  for _ = 1, math.random(0, 3) do
    text = text .. list[math.random(kinds)]
  end
  return text
end

--- Half of the rows keep to what the vector splitter takes by itself.
local function random_row(width)
  local tame, cells = math.random(2) == 1, {}
  for i = 1, width do
    local padding = not tame and math.random(4) == 1 and " " or ""
    cells[i] = math.random(2) == 1 and pieces(PLAIN, tame and 6 or 7)
      or padding .. '"' .. pieces(QUOTED, tame and 7 or 10) .. '"' .. padding
  end
  cells[math.random(width)] = "never blank"
  return table.concat(cells, ",") .. LINE_ENDS[math.random(#LINE_ENDS)]
end

local function read(path, width, portable, rows, bytes)
  local input <close> = inputs.file(path, "t.csv")
  local reader <close> = csv.reader(input, "t.csv", portable)
  local step, out, lines = csv.cells(true, {}), {}, {}
  while true do
    local batch <close> = reader:next({ separator = ",", width = width, padded = width }, rows, bytes)
    if not batch then
      return table.concat(out), lines
    end
    assert.is_nil(batch:run(step):take_faults(true))
    for row = 1, batch:size() do
      for slot = 1, width do
        out[#out + 1] = (batch:get(slot, row) or "") .. "\31"
      end
      out[#out + 1] = "\30"
      lines[#lines + 1] = batch:get(width + 1, row)
    end
  end
end

describe("the CSV splitters", function()
  it("agree with libcsv on random files, however they are cut, and count lines", function()
    local dir <close> = scratch()
    dir:ok 'cc "$ROOT/spec/read/libcsv.c" -lcsv -o libcsv'
    math.randomseed(4180)
    for _, shape in ipairs { { 1, 300 }, { 2, 300 }, { 3, 4000 }, { 9, 600 }, { 150, 30 } } do
      local width, rows, lines, line = shape[1], {}, {}, 1
      for i = 1, shape[2] do
        rows[i], lines[i] = random_row(width), line
        line = line + select(2, rows[i]:gsub("\r\n", "\n"):gsub("[\r\n]", ""))
      end
      local path = dir:write("t.csv", table.concat(rows))
      local wanted = dir:ok "./libcsv < t.csv"
      for _, cut in ipairs { { 1, 1 << 20 }, { 7, 500 }, { 1024, 1 << 20 } } do
        for _, portable in ipairs { false, true } do
          local cells, found = read(path, width, portable, cut[1], cut[2])
          assert(cells == wanted, ("%d columns, cut at %d rows"):format(width, cut[1]))
          assert.equal(table.concat(lines, " "), table.concat(found, " "))
        end
      end
    end
  end)

  it("read a row the same wherever in it a block of input ends", function()
    local dir <close> = scratch()
    for length = (256 << 10) - 280, (256 << 10) - 250 do
      local long = ("x"):rep(length)
      local cells, lines = read(dir:write("t.csv", long .. ',\r\n"a""\r\n" ,"b"\r\nc,d'), 2, false, 1024, 1 << 20)
      assert(cells == long .. '\31\31\30a"\r\n\31b\31\30c\31d\31\30', length)
      assert.same({ 1, 2, 4 }, lines)
    end
  end)
end)
