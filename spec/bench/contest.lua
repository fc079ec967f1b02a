--- Runs one workload's contenders in turns, and checks that they agree.
local lfs = require "lfs"
local system = require "lm.core.system"

local ROOT = lfs.currentdir()
local BUILD = assert(system.real_path(os.getenv "LM_BUILD" or "build"))
local CACHE = os.getenv "HOME" .. "/.cache/lm-bench"

local PEERS = {
  duckdb = { program = "duckdb", packages = "duckdb-cli" },
  polars = { program = "python", packages = "polars fastexcel xlsxwriter" },
}

--- Runs a shell command, each %s of which is one word.
local function shell(command, ...)
  local words = {}
  for i, word in ipairs { ... } do
    words[i] = "'" .. word:gsub("'", [['\'']]) .. "'"
  end
  command = command:format(table.unpack(words))
  return os.execute(command) or error("this command did not succeed: " .. command, 0)
end

local function read(path)
  local file <close> = assert(io.open(path, "rb"))
  return file:read "a"
end

local function install_peers(contender)
  for name, peer in pairs(PEERS) do
    local program = ("%s/%s/bin/%s"):format(CACHE, name, peer.program)
    if (contender.command .. " " .. (contender.result or "")):find("%f[%w]" .. name .. " ") then
      if not lfs.attributes(program) then
        shell("micromamba create -qy -p %s -c conda-forge >&2 " .. peer.packages, CACHE .. "/" .. name)
      end
      shell("mkdir -p %s && ln -sf %s %s", BUILD .. "/bench/bin", program, BUILD .. "/bench/bin/" .. name)
    end
  end
end

--- The folder that holds a generator's files. It is kept until some generator changes.
local function data_folder(name, rows)
  local generators <close> = assert(io.popen "cat spec/bench/make.lua spec/bench/data/*.lua")
  local stem = ("%s/bench/data/%s-%d-"):format(BUILD, name, rows)
  local folder, draft = stem .. system.hash(generators:read "a"), stem .. "draft"
  if not lfs.attributes(folder) then
    shell("rm -rf %s* && mkdir -p %s", stem, draft)
    math.randomseed(1)
    require("spec.bench.data." .. name)(draft, rows)
    assert(os.rename(draft, folder))
  end
  return folder
end

local function prepare(folder, workload, data)
  shell("rm -rf %s && mkdir -p %s && ln -s %s/* %s", folder, folder, data, folder)
  if workload.folder then
    shell("cp %s/* %s", ROOT .. "/spec/bench/workloads/" .. workload.folder, folder)
  end
  for name, text in pairs(workload.files or {}) do
    local file <close> = assert(io.open(folder .. "/" .. name, "wb"))
    assert(file:write(text))
  end
end

--- Returns the wall time in seconds and the peak memory in megabytes.
local function run_in(folder, command)
  local script = "cd %s && PATH=%s:$PATH LM_STORE=lm.db /usr/bin/time -f %%M -o .peak sh -ec %s </dev/null >.log 2>&1"
  local start = system.clock()
  if not pcall(shell, script, folder, ("%s/bin:%s/bench/bin"):format(BUILD, BUILD), command) then
    error(("`%s` in %s said: %s"):format(command, folder, read(folder .. "/.log"):sub(-600)), 0)
  end
  return system.clock() - start, tonumber(read(folder .. "/.peak")) / 1024
end

local made = {}

--- The folder in which a command has run once, for all contenders that only read what it makes.
local function made_by(command, workload, data)
  local key = ("%s %s %s"):format(data, workload.folder, command)
  if not made[key] then
    local folder = ("%s/bench/made/%s"):format(BUILD, system.hash(key))
    prepare(folder, workload, data)
    run_in(folder, command)
    made[key] = folder
  end
  return made[key]
end

local function median(values)
  table.sort(values)
  return (values[(#values + 1) // 2] + values[#values // 2 + 1]) / 2
end

local function check_results(workload, place)
  for i, contender in ipairs(workload) do
    run_in(place .. i, ("(%s) > .result; test -s .result"):format(contender.result or "cat out.csv"))
    if not pcall(shell, "cmp -s %s/.result %s/.result", place .. 1, place .. i) then
      error(("%s disagrees with %s; compare %s*/.result"):format(contender.name, workload[1].name, place), 0)
    end
  end
end

--- Returns `{ seconds, megabytes }` for each contender. Raises if one fails or they disagree, and
--- then leaves their folders to be looked at.
return function(workload, rows, runs)
  local data, place = data_folder(workload.data, rows), ("%s/bench/%s/"):format(BUILD, workload.name)
  local seconds, megabytes, figures = {}, {}, {}
  for i, contender in ipairs(workload) do
    install_peers(contender)
    seconds[i], megabytes[i] = {}, {}
  end
  for turn = 1, runs do
    for i, contender in ipairs(workload) do
      prepare(place .. i, workload, data)
      if contender.reads then
        shell("cp -nsL %s/* %s", made_by(contender.reads, workload, data), place .. i)
      end
      run_in(place .. i, contender.setup or ":")
      seconds[i][turn], megabytes[i][turn] = run_in(place .. i, contender.command)
    end
  end
  check_results(workload, place)
  shell("rm -rf %s", place)
  for i in ipairs(workload) do
    figures[i] = { seconds = median(seconds[i]), megabytes = median(megabytes[i]) }
  end
  return figures
end
