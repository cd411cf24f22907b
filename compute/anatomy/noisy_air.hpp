#pragma once

#include "compute/space/image.hpp"

namespace boldscope {

/// Blanks the air and bone of an image in which they are as bright as tissue, as in MP2RAGE's uniform image. They are
/// told by their roughness. Returns false, and changes nothing, if the image has no such air.
bool blankNoisyAir(Image& image);

} // namespace boldscope
