//! Loading and launching kernels. Each has a module of its own, compiled by the driver on first use.

use super::driver::{call, describe};
use super::registers::Budget;
use super::{Cuda, fixed, lock};
use crate::backend::GpuLaunch;
use crate::profile::{Activity, Resources};
use crate::{Error, Grid, Result};
use cust::sys::{self, CUfunction, CUjit_option, CUmodule};
use std::collections::BTreeMap;
use std::ffi::{CStr, CString, c_void};
use std::ptr::null_mut;
use warpweft_kernels::__runtime::Entry;

const UNSUPPORTED_PTX_VERSION: u32 = 222;

/// What a block may have without asking.
const DEFAULT_SHARED_BYTES: usize = 48 << 10;

/// How many sets of [`fixed`] values a kernel is compiled for. All others share one general copy, so a
/// program whose shapes keep changing does not keep compiling.
const MOST_FIXED_COPIES: usize = 4;

#[derive(Default)]
pub(super) struct Loaded {
    /// By the addresses of the PTX and of the entry point's name.
    entries: BTreeMap<(usize, usize), Copies>,
    /// By the kernel's number in fault records.
    modules: Vec<Module>,
}

struct Module {
    handle: CUmodule,
    kernel: &'static str,
    /// What its `warpweft_context` is copied from, at some time after it has been loaded.
    context: Box<[usize; 3]>,
}

struct Copies {
    fixed_offsets: Vec<usize>,
    functions: Vec<Function>,
}

struct Function {
    /// What it takes the values at those offsets to be. The general copy has none.
    fixed_values: Vec<u64>,
    handle: CUfunction,
    allowed_shared_bytes: usize,
}

impl Loaded {
    pub fn name(&self, number: usize) -> &'static str {
        self.modules.get(number).map_or("?", |module| module.kernel)
    }

    /// # Safety
    /// The context is bound, and none of the kernels is running.
    pub unsafe fn unload(&mut self) {
        for module in self.modules.drain(..) {
            // SAFETY: the caller's promise.
            unsafe { sys::cuModuleUnload(module.handle) };
        }
    }
}

impl Cuda {
    /// # Safety
    /// The launch was checked, and its memory is freed only in stream order.
    pub unsafe fn launch(&self, launch: &GpuLaunch) -> Result<()> {
        let (_bound, mut queue) = (self.card.bind()?, lock(&self.queue));
        let function = self.function_of(&mut queue.kernels, launch)?;
        queue.witnesses.launched();
        // SAFETY: the caller's promise.
        let start = || unsafe { self.start(function, launch.grid, &[launch.parameter.cast()]) };
        self.profiled(Activity::Kernel(launch.name), 0, self.stream, start)
    }

    /// # Safety
    /// The kernel is sound with this grid and these parameters.
    pub unsafe fn launch_ptx(
        &self,
        ptx: &'static str,
        entry: &'static str,
        grid: &Grid,
        parameters: &[*const c_void],
    ) -> Result<()> {
        let (_bound, mut queue) = (self.card.bind()?, lock(&self.queue));
        let function =
            self.function(&mut queue.kernels, entry, Entry { name: entry, ptx }, None, grid.shared_bytes)?;
        queue.witnesses.launched();
        // SAFETY: the caller's promise.
        let start = || unsafe { self.start(function, grid, parameters) };
        self.profiled(Activity::Kernel(entry), 0, self.stream, start)
    }

    /// # Safety
    /// The context is bound, and the function is sound with this grid and these parameters.
    #[inline]
    unsafe fn start(&self, function: CUfunction, grid: &Grid, parameters: &[*const c_void]) -> Result<()> {
        let Grid { blocks, threads, shared_bytes, cooperative } = *grid;
        // SAFETY: the caller's promise. The driver copies the parameters before it returns.
        unsafe {
            if cooperative {
                return call!(cuLaunchCooperativeKernel(
                    function,
                    blocks.x,
                    blocks.y,
                    blocks.z,
                    threads.x,
                    threads.y,
                    threads.z,
                    shared_bytes as u32,
                    self.stream,
                    parameters.as_ptr().cast_mut().cast(),
                ));
            }
            call!(cuLaunchKernel(
                function,
                blocks.x,
                blocks.y,
                blocks.z,
                threads.x,
                threads.y,
                threads.z,
                shared_bytes as u32,
                self.stream,
                parameters.as_ptr().cast_mut().cast(),
                null_mut(),
            ))
        }
    }

    pub(super) fn function_of(&self, loaded: &mut Loaded, launch: &GpuLaunch) -> Result<CUfunction> {
        let (kernel, image) = (launch.name, launch.image);
        let Some((_, general)) = image.general else {
            return Err(Error::NoPtx { kernel });
        };
        if image.min_arch > self.card.arch {
            let reason =
                format!("the kernel needs sm_{}, and this is {}", image.min_arch, self.description());
            return Err(Error::Unsupported { kernel, reason });
        }
        let entry = image.narrow.filter(|_| launch.narrow).unwrap_or(general);
        self.function(loaded, kernel, entry, Some(launch), launch.grid.shared_bytes)
    }

    /// The context is bound. `launch` is that of one of this library's entry points.
    fn function(
        &self,
        Loaded { entries, modules }: &mut Loaded,
        kernel: &'static str,
        entry: Entry,
        launch: Option<&GpuLaunch>,
        shared_bytes: usize,
    ) -> Result<CUfunction> {
        let key = (entry.ptx.as_ptr().addr(), entry.name.as_ptr().addr());
        let Copies { fixed_offsets, functions } = entries.entry(key).or_insert_with(|| Copies {
            fixed_offsets: launch.map(|_| fixed::offsets(entry.ptx)).unwrap_or_default(),
            functions: Vec::new(),
        });
        // SAFETY: the kernel loads a word from each of these offsets in its parameter.
        let value =
            |offset| launch.map_or(0, |launch| unsafe { launch.parameter.add(offset).cast::<u64>().read() });
        let serves = |function: &Function| {
            function.fixed_values.iter().zip(&*fixed_offsets).all(|(&fixed, &offset)| fixed == value(offset))
        };
        let found = functions.iter().position(serves).unwrap_or(functions.len());
        if found == functions.len() {
            let (ptx, fixed_values) = match found < MOST_FIXED_COPIES && !fixed_offsets.is_empty() {
                true => {
                    (fixed::with_values(entry.ptx, value), fixed_offsets.iter().copied().map(value).collect())
                }
                false => (entry.ptx.to_owned(), Vec::new()),
            };
            let module = match launch {
                Some(launch) => compile_within_budget(launch, entry.name, &ptx),
                None => compile(kernel, &ptx),
            }?;
            let context = Box::new([self.control().addr(), self.fault_record().addr(), modules.len()]);
            modules.push(Module { handle: module, kernel, context });
            self.connect(&modules[modules.len() - 1])?;
            let handle = find(module, entry.name)?;
            if let Some(ledger) = self.ledger {
                ledger.add_resources(kernel, resources(handle)?);
            }
            functions.push(Function { fixed_values, handle, allowed_shared_bytes: DEFAULT_SHARED_BYTES });
        }
        let function = &mut functions[found];
        if shared_bytes > function.allowed_shared_bytes {
            if shared_bytes > self.card.max_shared_bytes {
                let limit = self.card.max_shared_bytes;
                return Err(Error::invalid(
                    kernel,
                    format!("{shared_bytes} bytes of shared memory are more than this card's {limit}"),
                ));
            }
            let attribute = sys::CUfunction_attribute::CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
            // SAFETY: the function is loaded.
            unsafe { call!(cuFuncSetAttribute(function.handle, attribute, shared_bytes as i32)) }?;
            function.allowed_shared_bytes = shared_bytes;
        }
        Ok(function.handle)
    }

    /// Tells a module where to report faults, if it is one that can.
    fn connect(&self, Module { handle, context, .. }: &Module) -> Result<()> {
        let (mut address, mut bytes) = (0, 0);
        // SAFETY: the variable is written only if it has the size of `context`, which outlives the stream.
        unsafe {
            let found =
                call!(cuModuleGetGlobal_v2(&mut address, &mut bytes, *handle, c"warpweft_context".as_ptr()));
            if found.is_ok() && bytes == size_of_val(&**context) {
                call!(cuMemcpyHtoDAsync_v2(address, context.as_ptr().cast(), bytes, self.stream))?;
            }
        }
        Ok(())
    }
}

fn c_string(kernel: &str, text: &str) -> Result<CString> {
    CString::new(text).map_err(|error| Error::invalid(kernel, error))
}

fn compile_within_budget(launch: &GpuLaunch, entry: &str, ptx: &str) -> Result<CUmodule> {
    let measured = |ptx: &str| {
        let module = compile(launch.name, ptx)?;
        Ok::<_, Error>((module, resources(find(module, entry)?)?))
    };
    let (first, Resources { registers, local_bytes }) = measured(ptx)?;
    // A deep body is short, and waits for memory whatever its registers.
    let budget = Budget::better(launch.kind, registers, launch.grid.threads.x).filter(|_| !launch.image.deep);
    let Some((ptx, budget)) = budget.and_then(|budget| Some((budget.applied_to(ptx)?, budget))) else {
        return Ok(first);
    };
    let (second, taken) = measured(&ptx)?;
    let [kept, other] =
        if taken.local_bytes <= local_bytes + budget.spare_bytes { [second, first] } else { [first, second] };
    // SAFETY: it was never launched.
    unsafe { call!(cuModuleUnload(other)) }.map(|()| kept)
}

fn resources(function: CUfunction) -> Result<Resources> {
    let ask = |attribute| {
        let mut value = 0;
        // SAFETY: the function is loaded.
        unsafe { call!(cuFuncGetAttribute(&mut value, attribute, function)) }.map(|()| value as u32)
    };
    Ok(Resources {
        registers: ask(sys::CUfunction_attribute::CU_FUNC_ATTRIBUTE_NUM_REGS)?,
        local_bytes: ask(sys::CUfunction_attribute::CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES)?,
    })
}

fn compile(kernel: &str, ptx: &str) -> Result<CUmodule> {
    let ptx = c_string(kernel, ptx)?;
    let mut log = vec![0_u8; 16 << 10];
    let mut options =
        [CUjit_option::CU_JIT_ERROR_LOG_BUFFER, CUjit_option::CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES];
    let mut values = [log.as_mut_ptr().cast(), std::ptr::without_provenance_mut::<c_void>(log.len() - 1)];
    let mut module = null_mut();
    // SAFETY: the log has the stated size, and the PTX ends in a NUL.
    let code = unsafe {
        sys::cuModuleLoadDataEx(
            &mut module,
            ptx.as_ptr().cast(),
            2,
            options.as_mut_ptr(),
            values.as_mut_ptr(),
        )
    } as u32;
    let reason = match code {
        0 => return Ok(module),
        UNSUPPORTED_PTX_VERSION => "its PTX is newer than the driver; update the driver, or build with an older libNVVM (`setup nvvm --cuda 12`) or with WARPWEFT_COMPILER=llvm".into(),
        _ => describe(code),
    };
    let log = CStr::from_bytes_until_nul(&log).unwrap_or_default().to_string_lossy().into_owned();
    Err(Error::Jit { kernel: kernel.to_owned(), reason, log })
}

fn find(module: CUmodule, entry: &str) -> Result<CUfunction> {
    let (name, mut function) = (c_string(entry, entry)?, null_mut());
    // SAFETY: the module is loaded, and the name ends in a NUL.
    unsafe { call!(cuModuleGetFunction(&mut function, module, name.as_ptr())) }
        .map_err(|error| Error::invalid(entry, format!("the PTX has no such entry point: {error}")))?;
    Ok(function)
}
