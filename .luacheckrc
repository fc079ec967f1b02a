std = "lua54"
max_line_length = 120
exclude_files = { "build/" }
-- luacheck takes a <close> variable for an unused one; such names start with "_".
ignore = { "211/_.*" }
files["spec"] = { std = "+busted" }
-- Type declarations of the C modules have parameters and no bodies.
files["lua/meta"] = { unused = false, unused_args = false }
