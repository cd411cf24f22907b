#include "compute/core/backend.hpp"
#include "compute/core/error.hpp"

namespace boldscope {

std::shared_ptr<Backend> makeCudaBackend() { throw DeviceError("this program was built without the CUDA Toolkit"); }

} // namespace boldscope
