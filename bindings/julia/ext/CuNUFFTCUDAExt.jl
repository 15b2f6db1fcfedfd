"Lets plans take `CuArray`s. Julia loads it once CUDA.jl is in use."
module CuNUFFTCUDAExt

using CUDA
using CuNUFFT

# CUDA.jl queues each task's work on that task's stream, so a plan must use the same one.
function CuNUFFT.placement(::Type{<:CuArray})
    stream = CUDA.stream()
    return CuNUFFT.Placement(CUDA.deviceid(CUDA.device()), Ptr{Cvoid}(UInt(stream.handle)), stream)
end

end
