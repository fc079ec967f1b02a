--- `make bench [ONLY=name] [ROWS=n] [RUNS=n]`: times lm and its baselines as whole processes, in
--- turns, and prints the medians as a Markdown table.
---
--- Each file in workloads/ returns a workload or a list of them:
---   name       Default: the file's. ONLY takes names, or their first words, such as "hook".
---   data       The generator in data/ whose files it reads. They are linked, so copy one to change it.
---   folder     A folder in workloads/ whose files it needs.
---   files      More files, as name = text.
---   [1]        The contender that is measured. [2], [3] and so on are its baselines.
--- A contender runs in a new folder each time, with `lm`, `duckdb` and `polars` (a Python) on PATH:
---   name       What the table calls it.
---   reads      A shell command that makes files which it will not change. It runs once for all workloads.
---   setup      A shell command that is not timed.
---   command    The shell command that is.
---   result     A shell command whose output must be the same for all. Default: "cat out.csv".
local contest = require "spec.bench.contest"
local lfs = require "lfs"

local function workloads()
  local files, all = {}, {}
  for file in lfs.dir "spec/bench/workloads" do
    files[#files + 1] = file:match "^(.+)%.lua$"
  end
  table.sort(files)
  for _, file in ipairs(files) do
    local given = require("spec.bench.workloads." .. file)
    for _, workload in ipairs(given[1].command and { given } or given) do
      workload.name = workload.name or file
      all[#all + 1] = workload
    end
  end
  return all
end

local function chosen(only)
  local wanted, known = {}, {}
  for i, workload in ipairs(workloads()) do
    known[i] = workload.name
    local named = only == ""
    for name in only:gmatch "[^%s,]+" do
      named = named or (workload.name .. "-"):sub(1, #name + 1) == name .. "-"
    end
    wanted[#wanted + 1] = named and workload or nil
  end
  if #wanted == 0 then
    error(("no workload is called %s; use one of: %s"):format(only, table.concat(known, ", ")), 0)
  end
  return wanted
end

local function line(workload, figures)
  local ours, baselines, fastest, leanest = figures[1], {}, math.huge, math.huge
  local function shown(figure)
    return ("%.3f s, %.0f MB"):format(figure.seconds, figure.megabytes)
  end
  for i = 2, #figures do
    baselines[i - 1] = workload[i].name .. " " .. shown(figures[i])
    fastest, leanest = math.min(fastest, figures[i].seconds), math.min(leanest, figures[i].megabytes)
  end
  local ratios = ("%.2fx | %.2fx"):format(fastest / ours.seconds, ours.megabytes / leanest)
  return ("| %s | %s | %s | %s |"):format(workload.name, shown(ours), table.concat(baselines, "; "), ratios)
end

local function count(name, text)
  local number = math.tointeger(text)
  return number and number > 0 and number or error(("%s is %q; use a whole number from 1"):format(name, text), 0)
end

local function main(only, rows, runs)
  local wanted, sound = chosen(only), true
  rows, runs = count("ROWS", rows), count("RUNS", runs)
  print(("Rows: %d. Medians of %d. Speed is against the fastest baseline, memory the leanest.\n"):format(rows, runs))
  print "| Workload | lm | Baselines | Speed | Memory |\n|---|---|---|---|---|"
  for _, workload in ipairs(wanted) do
    local ok, figures = pcall(contest, workload, rows, runs)
    print(ok and line(workload, figures) or ("| %s | failed: %s |"):format(workload.name, figures))
    sound = sound and ok
  end
  os.execute 'rm -rf "${LM_BUILD:-build}/bench/made"'
  return sound
end

collectgarbage("incremental", 400) -- The generators keep all that they make.
io.stdout:setvbuf "line"
local ok, outcome = pcall(main, ...)
if not ok then
  io.stderr:write(outcome, "\n")
end
os.exit(ok and outcome)
