local commands = require "lm.cli.commands"
local parse = require "lm.cli.parse"
local scratch = require "spec.support.scratch"

local function parsed(text)
  local words = {}
  for word in text:gmatch "%S+" do
    words[#words + 1] = word:match "^'(.*)'$" or word
  end
  local line = parse.split { table.unpack(words, 2) }
  local args, message = parse.arguments(line)
  return args or message, table.concat(line.path, " ")
end

describe("a command line", function()
  it("takes the common options anywhere", function()
    local args, path = parsed "lm --store get entity -o csv get --threads=2 Order"
    assert.same({ "entity get", "get", "csv", 2, "Order" }, { path, args.store, args.output, args.threads, args.name })
  end)

  it("takes a value that starts with a dash", function()
    assert.same({ "-amount", "id" }, parsed("lm get Order --sort -amount --sort id").sort)
    assert.equal("-h", parsed("lm get -- -h").name)
  end)

  it("names what is wrong with it", function()
    assert.equal('lm has no command "biuld"; did you mean "build"?', (parsed "lm biuld a.lua"))
    assert.equal('lm entity has no command "../get"; did you mean "get"?', (parsed "lm entity ../get"))
    assert.equal("lm run needs a command; use one of: list", (parsed "lm run"))
    assert.equal('lm has no command "a.lua"; did you mean lm build a.lua?', (parsed "lm a.lua"))
    assert.equal(
      'lm run has no command "erp"; use one of: list; to run a connector: lm connector run NAME',
      (parsed "lm run erp")
    )
    assert.matches("xlsx; to write a file, redirect the output or use lm export$", (parsed "lm get a -o a.csv"))
    assert.equal("unknown option '--limt'; did you mean '--limit'?", (parsed "lm get a --limt 1"))
    assert.equal('--limit: got "-1"; use a whole number from 0', (parsed "lm get a --limit -1"))
    assert.equal("option '--sort' requires an argument", (parsed "lm get a --sort --limit 1"))
    assert.equal("missing option '--to'", (parsed "lm export a"))
  end)

  it("takes a negative number for an argument", function()
    local args = parsed "lm conflicts decide E -4 --value -7 amount --reason r"
    assert.same({ "-4", "amount", "-7" }, { args.key, args.column, args.value })
  end)
end)

describe("every command", function()
  for _, entry in ipairs(commands.all()) do
    local name, command = table.concat(entry.path, " "), entry.command
    if command.run then
      it(name .. " has an example that it accepts, and shows it in its help", function()
        local args, path = parsed(command.example:gsub([[(["']).-%1]], "quoted"):gsub(" [>|] .*", ""))
        assert.same({ "table", name }, { type(args), path })
        assert.matches(command.example:sub(1, 60), parse.help(entry.path), 1, true)
      end)
    end
  end
end)

describe("lm join", function()
  it("takes its memory budget from the command line, although it has no store", function()
    local _ <close> = require("spec.support.hubs").tuned {}
    local session <close> = require("lm.cli.session").new()
    session.args = parsed "lm join none.csv none.csv --on id --memory 48M"
    assert.has_error(function()
      commands.find({ "join" }).run(session.args, session)
    end)
    assert.equal(48 << 20, require("lm.settings").memory)
  end)
end)

describe("the program", function()
  it("exits with 2 on wrong usage", function()
    local dir <close> = scratch()
    assert.same(
      { "", "Error 400: missing argument 'NAME'\nUsage: lm get NAME [options]\nSee `lm get --help`.\n", 2 },
      { dir:run "lm get" }
    )
  end)

  it("gives its version and help, and makes no store", function()
    local dir <close> = scratch()
    assert.equal(("lm %s\n"):format(require("lm").version), dir:ok "lm entity --version")
    assert.equal(dir:ok "lm entity get --help", dir:ok "lm help entity get")
    assert.matches("\n   build  +Applies", dir:ok "lm -h")
    assert.equal("", dir:ok "ls -A")
  end)

  it("fails when its output cannot be written", function()
    local dir <close> = scratch()
    assert.same(
      { "", "Error 500: cannot write the output: No space left on device\n", 1 },
      { dir:run "lm --version > /dev/full" }
    )
  end)
end)
