//! The CPU device: a libgomp plugin that gives stock GCC a device with separate memory.
//!
//! The plugin is the C code in this folder, which the toolchain's own `gcc` compiles on first
//! use. `docs/cpu-device.md` explains how it works.

mod cache;
mod device;

pub use cache::{CpuDeviceError, build_with};
pub use device::{
    CpuDevice, DECLINED_PREFIX, DeviceRecipe, FAULT_PREFIX, QueueMode, recipe, requires_arguments, sources,
};
