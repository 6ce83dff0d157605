#pragma once

namespace a3d {

// Bytes after every stack object and global, so that one past its end is not inside the next.
constexpr unsigned PADDING = 8;

} // namespace a3d
