-- Takes in one room from a single server, and overwrites nothing. Returns an enum import_outcome.
local name, record, log, entry, keep_ms = ARGV[1], ARGV[2], ARGV[3], ARGV[4], tonumber(ARGV[5])
local IMPORTED, ALREADY_THERE, NAME_TAKEN, DIFFERS = 0, 1, 2, 3

check_layout()
if call('EXISTS', LOG .. record) == 1 then
    return call('GETRANGE', LOG .. record, 0, #log - 1) == log and ALREADY_THERE or DIFFERS
end

local is_closed = struct.unpack('B', entry) == 1
if not is_closed and call('HSETNX', RECORDS, name, record) == 0 then return NAME_TAKEN end
call('SET', LOG .. record, log)
if is_closed then
    if keep_ms >= 0 then call('PEXPIRE', LOG .. record, keep_ms) end
else
    local now_ms = read_clock()
    file_room(name, entry)
    call('HSET', IMPORTED_AT, name, now_ms)
    call('HSET', LOST_AT, name, now_ms)
    call('ZADD', DUE, now_ms, name)
end
return IMPORTED
