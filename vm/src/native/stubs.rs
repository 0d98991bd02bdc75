//! The few routines that all native code shares. Most lead to the [`runtime`].

use dynasmrt::DynasmApi as _;

use super::Assembler;
use super::arena::{Arena, Placed};
use super::emit::{FLOAT_POOL, INT_POOL};
use super::runtime::{self, Context, DIRECT, FAILED, RECORD_BYTES, context};
use crate::image::StateSlots;
use crate::memory::{AccessTable, Entities, Reader};
use crate::optimise::bits;

/// Takes the context, the caller's record, the fuel, the code, its function and a valid entity.
/// Gives the fuel that is left, or [`FAILED`].
type Enter = unsafe extern "sysv64" fn(&Context, usize, i64, usize, u32, u32) -> i64;

/// Those that native code finds by a displacement from `r14` are in the context.
pub(super) struct Stubs {
    pub enter: Enter,
    pub call_dynamic: usize,
    _code: Placed,
}

impl Stubs {
    pub fn new(context: &Context, arena: &mut Arena) -> Option<Stubs> {
        let mut assembler = Assembler::new(0);
        let mut stub = |write: &dyn Fn(&mut Assembler)| {
            assembler.align(16, 0xcc);
            let offset = assembler.offset().0;
            write(&mut assembler);
            offset
        };
        let (enter, call_dynamic) = (stub(&enter), stub(&call_dynamic));
        let others = [
            (&context.call_bound, stub(&call_bound)),
            (&context.call_builtin, stub(&call_builtin)),
            (&context.check_caller, stub(&check_caller)),
            (&context.assist, stub(&assist)),
            (&context.check_self, stub(&check_self)),
            (&context.reach_word, stub(&|assembler| reach(assembler, 1))),
            (&context.reach_vector, stub(&|assembler| reach(assembler, 3))),
        ];
        let notes = Reader::ALL.map(|reader| stub(&|assembler| note_store(assembler, reader)));
        let others = others.into_iter().chain(context.note_store.iter().zip(notes));
        let code = arena.place(assembler.drain().ok()?).filter(|_| arena.commit())?;
        let start = code.addresses.start;
        others.for_each(|(field, offset)| field.set(start + offset));
        let enter = std::ptr::with_exposed_provenance::<u8>(start + enter);
        // SAFETY: that stub has this signature, and `code` keeps it.
        let enter = unsafe { std::mem::transmute::<*const u8, Enter>(enter) };
        Some(Stubs { enter, call_dynamic: start + call_dynamic, _code: code })
    }
}

/// Clears what Rust has left in the registers. QuakeC can read a temporary that it never set.
fn clear_pools(assembler: &mut Assembler) {
    for register in bits(INT_POOL.into()).map(|register| register as u8) {
        asm!(assembler; xor Rd(register), Rd(register));
    }
    for register in bits(FLOAT_POOL.into()).map(|register| register as u8) {
        asm!(assembler; vxorps Rx(register), Rx(register), Rx(register));
    }
}

/// Calls a routine whose fourth and later arguments are in place, and unwinds if it fails.
fn call_runtime(assembler: &mut Assembler, routine: *const ()) {
    asm!(assembler
        ; mov rdi, r14
        ; mov rsi, rbp
        ; mov rdx, r13
        ; mov r15, rsp
        ; and rsp, -16
        ; mov rax, QWORD routine.expose_provenance() as i64
        ; call rax
        ; mov rsp, r15
        ; mov r13, rax
        ; test rax, rax
        ; js ->unwind
    );
}

/// Returns to the caller of native code or of a stub, unless that may have been invalidated.
fn return_from_call(assembler: &mut Assembler) {
    asm!(assembler
        ; cmp rbp, [BYTE r14 + context!(suspect)]
        ; jb ->check_caller
        ; ret
    );
}

fn enter(assembler: &mut Assembler) {
    asm!(assembler
        ; push rbx
        ; push rbp
        ; push r12
        ; push r13
        ; push r14
        ; push r15
        ; mov r14, rdi
        ; push QWORD [BYTE r14 + context!(entry_stack)]
        ; mov [BYTE r14 + context!(entry_stack)], rsp
        ; mov rbx, [BYTE r14 + context!(memory)]
        ; mov rbp, rsi
        ; mov r13, rdx
        ; mov eax, r8d
        ; mov r12d, r9d
        ;; clear_pools(assembler)
        ; call rcx
        ; ->entered:
        ; mov rax, r13
        ; pop QWORD [BYTE r14 + context!(entry_stack)]
        ; pop r15
        ; pop r14
        ; pop r13
        ; pop r12
        ; pop rbp
        ; pop rbx
        ; ret
        ; ->unwind:
        ; mov rsp, [BYTE r14 + context!(entry_stack)]
        ; mov r13, FAILED as i32
        ; jmp ->entered
    );
}

/// Stands in for function `eax`, with the details of the call in `edx`.
fn call_dynamic(assembler: &mut Assembler) {
    asm!(assembler; ->call_dynamic: ; mov ecx, eax; mov r8d, edx);
    call_runtime(assembler, runtime::call_function as *const ());
    clear_pools(assembler);
    return_from_call(assembler);
}

/// The same for a call that needs no guard.
fn call_bound(assembler: &mut Assembler) {
    asm!(assembler; mov edx, DIRECT as i32; jmp ->call_dynamic);
}

/// Calls the builtin that `rcx` points to, with `eax` arguments. If that takes the last of the fuel, the
/// slice ends at the next loop or call.
fn call_builtin(assembler: &mut Assembler) {
    asm!(assembler; mov r8d, eax; dec r13);
    call_runtime(assembler, runtime::call_builtin as *const ());
    clear_pools(assembler);
    return_from_call(assembler);
}

/// Is jumped to in place of a `ret` to a function that may have been invalidated.
fn check_caller(assembler: &mut Assembler) {
    asm!(assembler
        ; ->check_caller:
        ; mov rcx, [rsp]
        ; lea rax, [->entered]
        ; cmp rcx, rax
        ; je >valid
        ;; call_runtime(assembler, runtime::check_caller as *const ())
        ;; clear_pools(assembler)
        ; test edx, edx
        ; jz >valid
        // The reference engine has finished the function, so return from that too.
        ; add rsp, 8
        ; sub rbp, RECORD_BYTES as i32
        ;; return_from_call(assembler)
        ; valid:
        ; ret
    );
}

/// Performs the request in `edx` with `eax` and `ecx`, and gives the result in `eax`. It keeps the
/// registers, and in a place where their strings are seen if that collects any.
fn assist(assembler: &mut Assembler) {
    let saved: i32 = context!(saved);
    let pool = |mask: u16, first: u32| {
        bits(mask.into())
            .map(move |register| (register as u8, saved + 4 * (first + register) as i32))
    };
    asm!(assembler; ->assist:);
    for (register, place) in pool(FLOAT_POOL, 0) {
        asm!(assembler; vmovss [r14 + place], Rx(register));
    }
    for (register, place) in pool(INT_POOL, 16) {
        asm!(assembler; mov [r14 + place], Rd(register));
    }
    asm!(assembler
        ; mov eax, eax
        ; shl rcx, 32
        ; or rcx, rax
        ; mov r8d, edx
        ; mov r9, [rsp]
        ;; call_runtime(assembler, runtime::assist as *const ())
        ; mov eax, edx
    );
    for (register, place) in pool(FLOAT_POOL, 0) {
        asm!(assembler; vmovss Rx(register), [r14 + place]);
    }
    for (register, place) in pool(INT_POOL, 16) {
        asm!(assembler; mov Rd(register), [r14 + place]);
    }
    asm!(assembler; ret);
}

/// Puts `self` in `r12` if it is an entity, and otherwise makes the request in `edx`.
fn check_self(assembler: &mut Assembler) {
    asm!(assembler
        ; mov eax, [BYTE rbx + (StateSlots::SELF * 4) as i8]
        ; mov ecx, eax
        ; imul ecx, [r14 + context!(inverse)]
        ; ror ecx, Entities::ALIGNMENT_BITS as i8
        ; cmp ecx, [r14 + context!(capacity)]
        ; jae ->assist
        ; mov r12d, eax
        ; ret
    );
}

/// Returns if `eax` points to `width` plain words of an entity, and otherwise makes the request in
/// `edx`. QuakeC stores through such a pointer whenever it assigns a call's result to a field.
fn reach(assembler: &mut Assembler, width: i8) {
    asm!(assembler
        ; push rdx
        ; mov ecx, eax
        ; sub eax, [r14 + context!(entity_base)]
        ; cmp eax, [r14 + context!(entity_bytes)]
        ; jae >refused
        ; test al, 3
        ; jnz >refused
        ; xor edx, edx
        ; div DWORD [r14 + context!(stride)]
        ; shr edx, 2
        ; add rdx, [BYTE r14 + context!(access)]
    );
    for word in 0..width {
        asm!(assembler; cmp BYTE [BYTE rdx + word], AccessTable::VISIBLE as i8; jne >refused);
    }
    asm!(assembler
        ; mov eax, ecx
        ; pop rdx
        ; ret
        ; refused:
        ; mov eax, ecx
        ; pop rdx
        ; jmp ->assist
    );
}

/// Does what `DirtySet::insert` does, for the index in `edx`, the topics in `cl` and the writer in
/// `ch`. It changes only `ecx`.
fn note_store(assembler: &mut Assembler, reader: Reader) {
    let sets: i32 = context!(dirty);
    asm!(assembler
        ; push rax
        ; mov rax, [r14 + sets + reader as i32 * 8]
        ; inc edx
        ; test ch, ch
        ; jz >no_addon
        ; mov [rax + rdx * 8 + 5], ch
        ; no_addon:
        ; mov ch, [rax + rdx * 8 + 4]
        ; or [rax + rdx * 8 + 4], cl
        ; test ch, ch
        ; jnz >listed
        ; mov ecx, [rax]
        ; mov [rax + rdx * 8], ecx
        ; mov [rax], edx
        ; listed:
        ; dec edx
        ; pop rax
        ; ret
    );
}
