local deliveries = require "spec.support.deliveries"
local scratch = require "spec.support.scratch"

local connector, deliver = deliveries.connector, deliveries.deliver

describe('mode = "append" with rows whose files are gone', function()
  local function gathered(hooks)
    local dir = scratch { ["m.lua"] = connector(('mode = "append", hooks = { %s }'):format(hooks)) }
    deliver(dir, "a,b,c\nx,p,1\n")
    deliver(dir, "a,b,c\ny,q,2\n")
    return dir
  end

  local function rehooked(dir, hooks)
    dir:write("m.lua", connector(('mode = "append", hooks = { %s }'):format(hooks)))
    return dir:ok "lm build m.lua > /dev/null 2>&1 && lm get t -o csv"
  end

  it("gives no hook a second turn on a column", function()
    local prefix = 'lm.hooks.regex_replace { column = %s, pattern = "^", with = "_" }, lm.hooks.drop { column = %s }'
    local dir <close> = gathered(prefix:format('"a"', '"c"'))
    assert.equal("a,b\n_x,p\n_y,q\n", rehooked(dir, prefix:format('"A"', '"C"')))
    assert.equal("a,b\n_x,_p\n_y,_q\n", rehooked(dir, prefix:format('{ "a", "b" }', '"c"')))
    rehooked(dir, 'lm.hooks.drop "c"')
    assert.equal("a\n_x\n_y\n", rehooked(dir, prefix:format('"a"', '{ "c", "b" }')))
  end)

  describe("and a column that takes another's name", function()
    local moved = 'lm.hooks.rename { map = { a = "z" } }, lm.hooks.rename { map = { b = "a" } }, '
    local mask, prefix = 'lm.hooks.mask "a", ', 'lm.hooks.regex_replace { column = "a", pattern = "^", with = "_" }, '

    it("takes a second mask for a new one, though it reads like the first", function()
      for _, before in ipairs { mask .. moved, moved .. mask } do
        local dir <close> = gathered(before)
        deliver(dir, "a,b,c\nsecret,secret,3\n")
        assert.equal("z,a,c\n*,*,1\n*,*,2\n******,******,3\n", rehooked(dir, mask .. moved .. mask))
        assert.equal("", (dir:run "grep -rl --exclude=t.csv secret ."))
      end
    end)

    it("takes a mask for a new one once it is moved to the other column", function()
      for before, after in pairs { [mask .. moved] = moved .. mask, [moved .. mask] = mask .. moved } do
        local dir <close> = gathered(before)
        assert.equal("z,a,c\n*,*,1\n*,*,2\n", rehooked(dir, after))
      end
    end)

    it("gives each of two like hooks one turn", function()
      local dir <close> = gathered(prefix .. moved)
      assert.equal("z,a,c\n_x,_p,1\n_y,_q,2\n", rehooked(dir, prefix .. moved .. prefix))
      rehooked(dir, prefix .. moved)
      assert.equal("z,a,c\n_x,_p,1\n_y,_q,2\n", rehooked(dir, prefix .. moved .. prefix))
    end)
  end)

  it("masks them again under a mask that was altered or put back", function()
    local dir <close> = gathered 'lm.hooks.mask { column = "a", with = "#" }'
    assert.equal("a,b,c\n*,p,1\n*,q,2\n", rehooked(dir, 'lm.hooks.mask "a"'))
    rehooked(dir, "")
    deliver(dir, "a,b,c\nz,r,3\n")
    assert.equal("a,b,c\n*,p,1\n*,q,2\n*,r,3\n", rehooked(dir, 'lm.hooks.mask "a"'))
  end)

  it("masks them under the names that they have, and drops a column again", function()
    local masks = 'lm.hooks.mask { column = "a", with = %q }, lm.hooks.rename { map = { a = "z" } }, %s'
    local dir <close> = gathered(masks:format("#", 'lm.hooks.drop "c"'))
    assert.equal("z,b\n*,p\n*,q\n", rehooked(dir, masks:format("*", "")))
    deliver(dir, "a,b,c\nz,r,3\n")
    assert.equal("z,b\n*,p\n*,q\n*,r\n", rehooked(dir, masks:format("*", 'lm.hooks.drop "c"')))
  end)

  it("leaves them as they are under hooks for columns that they never had", function()
    local dir <close> = gathered ""
    dir:write("t.csv", "a,d,e\nz,,r\n")
    local hooks = 'lm.hooks.coalesce { column = { "d", "e" }, into = "b" }, lm.hooks.drop { column = { "d", "e" } }'
    assert.equal("a,b,c\nx,p,1\ny,q,2\nz,r,\n", rehooked(dir, hooks))
  end)

  it("names the copies that a new mask leaves them, and drops no column that took another's name", function()
    local moved = 'lm.hooks.drop "b", lm.hooks.trim { column = "a", into = "b" }, lm.hooks.drop "a"'
    local dir <close> = gathered(moved)
    rehooked(dir, "")
    assert.equal("c,b\n1,x\n2,y\n", rehooked(dir, moved))
    dir:write("m.lua", connector(('mode = "append", hooks = { lm.hooks.mask "a", %s }'):format(moved)))
    assert.matches(
      'Error 409: [^\n]* made of "a" before its mask; to hide that, mask "b" too\n',
      (select(2, dir:run "lm build m.lua"))
    )
    assert.equal("c,b\n1,*\n2,*\n", rehooked(dir, 'lm.hooks.mask "a", ' .. moved .. ', lm.hooks.mask "b"'))
  end)

  it("names a copy whose own mask came before it, or whose hook is gone, and none made before the mask", function()
    local function note(before, after)
      local dir <close> = gathered(before)
      dir:write("m.lua", connector(('mode = "append", hooks = { %s }'):format(after)))
      return select(2, dir:run "lm build m.lua"):match "to hide that, ([^\n]*)"
    end
    local mask, copy = 'lm.hooks.mask "a", ', 'lm.hooks.trim { column = "a", into = "d" }, '
    local merged = 'lm.hooks.mask "b", lm.hooks.coalesce { column = { "b", "a" } }'
    assert.equal('mask "b" too', note(merged, mask .. merged))
    local renamed = copy .. 'lm.hooks.rename { map = { d = "e" } }'
    assert.equal('mask "e" too, after putting back the hook that made it', note(renamed, mask .. copy))
    assert.is_nil(note(copy, copy .. mask))
  end)

  describe("and a lookup", function()
    local BY_ISO =
      'lm.hooks.lookup { table = lm.connector { name = "l", from = lm.csv "l.csv" }, from = "a", to = "iso" }, '

    local function beside(hooks)
      local dir = scratch { ["l.csv"] = "iso,name\nx,Xe\ny,Yo\n" }
      dir:write("m.lua", connector(('mode = "append", hooks = { %s }'):format(hooks)))
      deliver(dir, "a\nx\n")
      deliver(dir, "a\ny\n")
      return dir
    end

    it("names the key that it copied before a new mask", function()
      local dir <close> = beside(BY_ISO)
      dir:write("m.lua", connector(('mode = "append", hooks = { lm.hooks.mask "a", %s }'):format(BY_ISO)))
      assert.matches(
        'made of "a" before its mask; to hide that, mask "iso" too\n',
        (select(2, dir:run "lm build m.lua"))
      )
      assert.equal(
        "a,iso,name\n*,*,Xe\n*,*,Yo\n",
        rehooked(dir, 'lm.hooks.mask "a", ' .. BY_ISO .. 'lm.hooks.mask "iso"')
      )
    end)

    it("masks and drops what it adds to them", function()
      local dir <close> = beside ""
      assert.equal("a,name\nx,**\ny,**\n", rehooked(dir, BY_ISO .. 'lm.hooks.mask "name", lm.hooks.drop "iso"'))
    end)
  end)

  it("masks what an added function of rows makes of them", function()
    local dir <close> = gathered ""
    dir:write("t.csv", "a,b,c\nz,r,3\n")
    local hooks = 'lm.hooks.row { fn = function(row) return { d = row.a } end }, lm.hooks.mask "d"'
    assert.equal("d\n*\n*\n*\n", rehooked(dir, hooks))
  end)

  it("takes hooks for what a function of rows makes, though no new row shows it", function()
    local made = "lm.hooks.row { fn = function(row) row.d = row.a; return row end }, "
    local dir <close> = gathered ""
    dir:write("m.lua", connector(('mode = "append", hooks = { %s lm.hooks.mask "e" }'):format(made)))
    assert.matches('Error 400: m.lua:2: mask: t_t has no column "e"', (select(2, dir:run "lm build m.lua")))
    assert.equal("a,b,c,d\nx,p,1,*\ny,q,2,*\n", rehooked(dir, made .. 'lm.hooks.mask "d"'))
    dir:ok "lm connector run t"
    assert.equal("a,b,c,d\nx,p,1,*\ny,q,2,*\nz,r,3,*\n", deliver(dir, "a,b,c\nz,r,3\n"))
  end)

  it("takes a mask for a column that only the source has, though a function leaves no new row", function()
    local row = 'lm.hooks.row { fn = function(row) return row.a ~= "z" and row or nil end }, '
    local dir <close> = gathered(row)
    dir:write("t.csv", "a,b,c,d\nz,r,3,s\n")
    assert.equal("a,b,c\nx,p,1\ny,q,2\n", rehooked(dir, row .. 'lm.hooks.mask "d"'))
  end)

  it("hides again what an added function may have written", function()
    local row = "lm.hooks.row { fn = function(row) row.a = row.b; return row end }, "
    local cell = 'lm.hooks.cell { column = "a", fn = function(_, row) return row.b end }, '
    local rename = 'lm.hooks.rename { map = { a = "z" } }'
    for _, case in ipairs {
      { row, 'lm.hooks.mask "a"', "a,b,c\n*,p,1\n*,q,2\n" },
      { cell, 'lm.hooks.mask "a"', "a,b,c\n*,p,1\n*,q,2\n" },
      { row, 'lm.hooks.mask "a", ' .. rename, "z,b,c\n*,p,1\n*,q,2\n" },
      { row, rename .. ', lm.hooks.mask "z"', "z,b,c\n*,p,1\n*,q,2\n" },
      { row, 'lm.hooks.drop "a"', "b,c\np,1\nq,2\n" },
    } do
      local dir <close> = gathered(case[2])
      assert.equal(case[3], rehooked(dir, case[1] .. case[2]))
    end
  end)

  it("masks again only the cells that an added function changed", function()
    local row = 'lm.hooks.row { fn = function(row) row.a = row.c == "2" and "secret" or row.a; return row end }, '
    local hooks = 'lm.hooks.mask "a", lm.hooks.cell { column = "a", fn = function(a) return "no. " .. a end }'
    local dir <close> = gathered(hooks)
    assert.equal("a,b,c\nno. *,p,1\n******,q,2\n", rehooked(dir, row .. hooks))
  end)

  it("keeps what a mask made of a column that has changed since", function()
    local hooks = 'lm.hooks.mask { column = "a", into = "m" }, '
      .. 'lm.hooks.cell { column = "a", fn = function(a) return a .. a end }'
    local dir <close> = gathered(hooks)
    local row = "lm.hooks.row { fn = function(row) return row end }, "
    assert.equal("a,b,c,m\nxx,p,1,*\nyy,q,2,*\n", rehooked(dir, row .. hooks))
  end)

  it("drops no column again that was made anew after its drop", function()
    local hooks = 'lm.hooks.drop "a", lm.hooks.row { fn = function(row) row.a = row.c; return row end }'
    local dir <close> = gathered(hooks)
    local cell = 'lm.hooks.cell { column = "b", fn = function(b, row) return b .. row.c end }, '
    assert.equal("b,c,a\np1,1,1\nq2,2,2\n", rehooked(dir, cell .. hooks))
  end)

  it("shows them to an added hook under the names that columns have where it stands", function()
    local swap = 'lm.hooks.rename { map = { a = "b", b = "a" } }'
    local lookup =
      'lm.hooks.lookup { table = lm.connector { name = "l", from = lm.csv "l.csv" }, from = "a", to = "k" }'
    for hook, expected in pairs {
      ['lm.hooks.filter "a>=x"'] = "b,a,c\nx,p,1\ny,q,2\n",
      ["lm.hooks.row { fn = function(row) row.c = row.a; return row end }"] = "b,a,c\nx,p,x\ny,q,y\n",
      ['lm.hooks.upper { column = "c", into = "a" }'] = "b,a,c\n1,p,1\n2,q,2\n",
      [lookup] = "b,a,c,k\nx,p,1,x\ny,q,2,\n",
    } do
      local dir <close> = gathered(swap)
      dir:write("l.csv", "k\nx\nq\n")
      assert.equal(expected, rehooked(dir, hook .. ", " .. swap))
    end
  end)

  it("tells a column from a later one that took its name", function()
    local hooks = 'lm.hooks.rename { map = { a = "z" } }, lm.hooks.trim { column = "b", into = "a" }'
    local dir <close> = gathered(hooks)
    assert.equal("z,b,c,a\nX,p,1,p\nY,q,2,q\n", rehooked(dir, 'lm.hooks.upper "a", ' .. hooks))
  end)

  describe("and a masked column under a name that another had", function()
    local mask, copy = 'lm.hooks.mask "b", ', 'lm.hooks.trim { column = "b", into = "a" }, lm.hooks.drop "b"'
    local renamed = 'lm.hooks.drop "a", lm.hooks.rename { map = { b = "a" } }'
    local cell = 'lm.hooks.cell { column = "c", into = "a", fn = string.upper }, '
    local row = "lm.hooks.row { fn = function(row) row.a = row.c; return row end }, "
    local prefix = 'lm.hooks.regex_replace { column = "a", pattern = "^", with = "_" }, '

    it("keeps it from what an added hook writes to that other", function()
      for hooks, expected in pairs {
        [mask .. 'lm.hooks.drop "a", ' .. copy] = "c,a\n1,*\n2,*\n",
        [mask .. copy] = "a,c\n*,1\n*,2\n",
        [mask .. renamed] = "a,c\n*,1\n*,2\n",
      } do
        for _, added in ipairs { cell, row, prefix } do
          local dir <close> = gathered(hooks)
          assert.equal(expected, rehooked(dir, added .. hooks))
        end
      end
    end)

    it("stops an added rename of a column that later hooks have moved, and takes it after them", function()
      local dir <close> = gathered(mask .. renamed)
      local swap = 'lm.hooks.rename { map = { b = "c", c = "b" } }, '
      dir:write("m.lua", connector(('mode = "append", hooks = { %s }'):format(swap .. mask .. renamed)))
      assert.equal(
        "Error 409: m.lua:2: rename: the rows from earlier runs cannot be read again, and a later rename has already "
          .. 'moved values to or from their "b"; put the added hook after that one, or drop those rows by running '
          .. 'once with mode = "replace"\n',
        select(2, dir:run "lm build m.lua"):match "Error.*"
      )
      assert.equal("a,d\n*,1\n*,2\n", rehooked(dir, mask .. renamed .. ', lm.hooks.rename { map = { c = "d" } }'))
    end)

    it("stops an added hook that reads the other, or would lose this one", function()
      local dir <close> = gathered(mask .. copy)
      for added, message in pairs {
        ['cell { column = "a", into = "d", fn = string.upper }'] = 'Error 400: m.lua:2: cell: t_t has no column "a"; '
          .. "its rows from earlier runs cannot be read again, and a later hook has put other values under that "
          .. 'name: put the added hook after that one, or drop those rows by running once with mode = "replace"\n',
        ["row { fn = function(row) row.c = row.a; return row end }"] = "Error 409: m.lua:2: row: its function reads "
          .. '"a", but in the rows from earlier runs a later hook has put other values under that name; put the '
          .. "added hook after that one\n",
        ['row { fn = function(row) return { b = "", c = row.c } end }'] = "Error 409: m.lua:2: row: the rows from "
          .. 'earlier runs would lose "a", which a later hook made; put the added hook after that one, or have it '
          .. 'return the row that it is given, without "columns"\n',
      } do
        dir:write("m.lua", connector(('mode = "append", hooks = { lm.hooks.%s, %s }'):format(added, mask .. copy)))
        assert.equal(message, select(2, dir:run "lm build m.lua"):match "Error.*")
      end
      assert.equal("a,c\n*,1\n*,2\n", dir:ok "lm get t -o csv")
    end)

    it("does not mask it again for the other's sake", function()
      local dir <close> = gathered('lm.hooks.mask "a", ' .. renamed)
      assert.equal("a,c\np,1\nq,2\n", rehooked(dir, cell .. 'lm.hooks.mask "a", ' .. renamed))
    end)
  end)

  it("keeps nothing that an added hook writes to a column which is renamed and dropped", function()
    local hooks = 'lm.hooks.rename { map = { a = "z" } }, lm.hooks.drop "z"'
    local dir <close> = gathered(hooks)
    assert.equal("b,c\np,1\nq,2\n", rehooked(dir, 'lm.hooks.upper { column = "b", into = "a" }, ' .. hooks))
  end)

  it("takes an added hook for a column that is overwritten and then swapped", function()
    local hooks = 'lm.hooks.trim { column = "c", into = "a" }, lm.hooks.rename { map = { a = "b", b = "a" } }'
    local dir <close> = gathered(hooks)
    assert.equal("b,a,c\n1,p,1\n2,q,2\n", rehooked(dir, 'lm.hooks.upper "a", ' .. hooks))
  end)

  it("takes a column by its name once the source has that name too", function()
    local dir <close> = gathered 'lm.hooks.rename { map = { a = "z" } }'
    dir:write("t.csv", "z,b,c\nw,r,3\n")
    assert.matches("^z,b,c[^\n]*\nX,p,1,?\nY,q,2,?\nW,r,3,?\n$", rehooked(dir, 'lm.hooks.upper "z"'))
  end)

  it("masks again a column that an added hook fills", function()
    local dir <close> = gathered 'lm.hooks.mask "a"'
    local hooks = 'lm.hooks.coalesce { column = { "b", "a" }, into = "a" }, lm.hooks.drop "b", lm.hooks.mask "a"'
    assert.equal("a,c\n*,1\n*,2\n", rehooked(dir, hooks))
  end)

  it("gives an added hook its column under the name that they have", function()
    local function rename(map)
      return ("lm.hooks.rename { map = { %s } }"):format(map)
    end
    local upper, swap = 'lm.hooks.upper "a", ', rename 'a = "b", b = "a"'
    local cell = 'lm.hooks.cell { column = "n", into = "d", fn = string.upper }'
    for _, case in ipairs {
      { rename 'a = "z"', upper .. rename 'a = "z"', "z,b,c\nX,p,1\nY,q,2\n" },
      { swap, upper .. swap, "b,a,c\nX,p,1\nY,q,2\n" },
      { rename 'a = "z"', rename 'a = "n"' .. ", " .. cell, "z,b,c,d\nx,p,1,X\ny,q,2,Y\n" },
    } do
      local dir <close> = gathered(case[1])
      assert.equal(case[3], rehooked(dir, case[2]))
    end
  end)

  it("says why an added hook does not find its column in them", function()
    local moved = 'lm.hooks.trim { column = "a", into = "d" }, lm.hooks.drop "a"'
    local dir <close> = gathered(moved)
    dir:write("m.lua", connector(('mode = "append", hooks = { lm.hooks.upper "a", %s }'):format(moved)))
    assert.equal(
      'Error 400: m.lua:2: upper: t_t has no column "a"; its rows from earlier runs cannot be read again, and have '
        .. 'only "b", "c", "d": put the added hook where the column has one of those names, or drop those rows by '
        .. 'running once with mode = "replace"\n',
      select(2, dir:run "lm build m.lua"):match "Error.*"
    )
    assert.equal("b,c,d\np,1,X\nq,2,Y\n", rehooked(dir, moved .. ', lm.hooks.upper "d"'))
  end)

  it("masks no column that only had the name before", function()
    local dir <close> = gathered 'lm.hooks.rename { map = { a = "z", b = "a" } }'
    local hooks = 'lm.hooks.rename { map = { a = "z", b = "a", c = "n" } }, lm.hooks.mask "a"'
    assert.equal("z,a,c\nx,*,1\ny,*,2\n", rehooked(dir, hooks))
  end)

  it("makes a masked copy from a column that was renamed", function()
    local rename = 'lm.hooks.rename { map = { a = "z" } }'
    local dir <close> = gathered(rename)
    local hooks = 'lm.hooks.mask { column = "a", into = "m" }, ' .. rename .. ', lm.hooks.drop "z"'
    assert.equal("b,c,m\np,1,*\nq,2,*\n", rehooked(dir, hooks))
  end)

  it("takes a copy for hidden that is dropped, or masked and renamed", function()
    local moved = 'lm.hooks.trim { column = "a", into = "d" }, lm.hooks.drop "a", '
    local renamed = 'lm.hooks.rename { map = { d = "e" } }'
    local dir <close> = gathered(moved .. renamed)
    local masked = 'lm.hooks.mask "a", ' .. moved
    assert.equal("b,c,e\np,1,*\nq,2,*\n", rehooked(dir, masked .. 'lm.hooks.mask "d", ' .. renamed))
    local other <close> = gathered(moved)
    assert.equal("b,c\np,1\nq,2\n", rehooked(other, masked .. 'lm.hooks.drop "d"'))
  end)

  it("masks them under a name that an altered rename gave or left them", function()
    for map, header in pairs { ['a = "old"'] = "old,b,c", ['c = "c2"'] = "a,b,c2" } do
      local dir <close> = gathered(("lm.hooks.rename { map = { %s } }"):format(map))
      local hooks = 'lm.hooks.rename { map = { a = "new" } }, lm.hooks.mask "new"'
      assert.equal(header .. "\n*,p,1\n*,q,2\n", rehooked(dir, hooks))
    end
  end)

  it("lets a column that they had dropped come back with a hook", function()
    local dir <close> = gathered 'lm.hooks.drop "a"'
    dir:write("t.csv", "a,b,c\nz,r,3\n")
    assert.equal("b,c,a\np,1,\nq,2,\nr,3,Z\n", rehooked(dir, 'lm.hooks.upper "a"'))
  end)

  it("lets a new column be renamed, and gives them its default", function()
    local dir <close> = gathered ""
    dir:write("t.csv", "a,b,c,d,e\nz,r,3,,s\n")
    local hooks = 'lm.hooks.rename { map = { e = "f", c = "n" } }, lm.hooks.default { column = "d", value = "-" }'
    assert.equal("a,b,n,d,f\nx,p,1,-,\ny,q,2,-,\nz,r,3,-,s\n", rehooked(dir, hooks))
  end)

  it("lets an added hook drop them only when told", function()
    local dir <close> = gathered ""
    local before = dir:ok "lm get t -o csv"
    for hook, lost in pairs { ["lm.hooks.row { fn = function() end }"] = 2, ['lm.hooks.filter "a=x"'] = 1 } do
      dir:write("m.lua", connector(('mode = "append", hooks = %s'):format(hook)))
      local message = "Error 409: t_t: the added hooks would drop %d of its 2 rows for good; if that is meant, pass "
      assert.equal(message:format(lost) .. "--allow-empty\n", select(2, dir:run "lm build m.lua"):match "Error.*")
      assert.equal(before, dir:ok "lm get t -o csv")
    end
    dir:write("m.lua", connector 'mode = "append", hooks = lm.hooks.filter "a=x"')
    assert.equal("a,b,c\nx,p,1\n", dir:ok "lm build m.lua --allow-empty > /dev/null 2>&1 && lm get t -o csv")
  end)
end)
