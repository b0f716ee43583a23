-- Returns the size of a log, and a piece of it.
local record, first, last = ARGV[1], ARGV[2], ARGV[3]

return {call('STRLEN', LOG .. record), call('GETRANGE', LOG .. record, first, last)}
