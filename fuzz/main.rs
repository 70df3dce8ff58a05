//! Runs the target that `LAB_FUZZ_TARGET` names, in a folder that has `corpus/` and `faults/`.
#![no_main]

use std::cell::Cell;
use std::path::Path;
use std::sync::LazyLock;
use std::{env, fs, panic};

use libfuzzer_sys::{fuzz_mutator, fuzz_target, fuzzer_mutate};
use maze_lab::fuzz::{TARGETS, Target, with_awkward_number};

static TARGET: LazyLock<Target> = LazyLock::new(|| {
    let name = env::var("LAB_FUZZ_TARGET").unwrap_or_default();
    TARGETS.into_iter().find(|target| target.name == name).expect("LAB_FUZZ_TARGET names a target")
});

static SAMPLES: LazyLock<Vec<Vec<u8>>> = LazyLock::new(|| (TARGET.samples)());

thread_local! {
    /// The place and the message of the last panic.
    static PANIC: Cell<(String, String)> = Cell::default();
}

fn start() {
    for (number, sample) in SAMPLES.iter().enumerate() {
        assert!(TARGET.accepts(sample), "sample {number} is refused");
        fs::write(format!("corpus/sample-{number}"), sample).unwrap();
    }
    // libFuzzer would stop at the first panic, which hides all others until the next build.
    panic::set_hook(Box::new(|panic| {
        let place = panic.location().map(|at| format!("{}-{}", at.file().rsplit("src/").next().unwrap(), at.line()));
        PANIC.set((place.unwrap_or_default().replace('/', "-"), panic.to_string()));
    }));
}

fuzz_target!(init: start(), |input: &[u8]| {
    if panic::catch_unwind(|| TARGET.accepts(input)).is_err() {
        let (place, message) = PANIC.take();
        let path = Path::new("faults").join(format!("panic-{place}"));
        if !path.exists() {
            fs::write(&path, input).unwrap();
            fs::write(path.with_added_extension("txt"), message + "\n").unwrap();
        }
    }
});

fuzz_mutator!(|input: &mut [u8], size: usize, room: usize, seed: u32| {
    let changed = match seed % 8 {
        // The corpus fills up with ways to be refused, which would leave the code behind the checks starved.
        0 => Some(with_awkward_number(&SAMPLES[seed as usize / 8 % SAMPLES.len()], seed.into())),
        1 | 2 => Some(with_awkward_number(&input[..size], seed.into())),
        _ => None,
    };
    match changed.filter(|changed| changed.len() <= room) {
        Some(changed) => {
            input[..changed.len()].copy_from_slice(&changed);
            changed.len()
        }
        None => fuzzer_mutate(input, size, room),
    }
});
