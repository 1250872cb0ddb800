//! The crate that is compiled into every harness. It runs one rung of one ladder and replies.
//!
//! The user's own toolchain compiles it, as edition 2021, so it has no dependencies and avoids
//! recent language features. The methods that its macros look up are named `ladder_…`, since the
//! user's traits are in scope there too.

mod accounted;
pub mod call;
pub mod digest;
mod driver;
pub mod hunted;
#[path = "../counter/interface.rs"]
pub mod interface;
mod macros;
mod panics;
mod probes;
mod proof;
pub mod protocol;
mod stopwatch;
mod system;

use std::fs;
use std::path::PathBuf;

pub use accounted::Accounted;
pub use driver::Driver;
pub use interface::Counter;
use protocol::{Message, Request};

/// What `std` would put in scope, for expressions inside a `no_std` crate.
pub mod prelude {
    pub use std::borrow::ToOwned;
    pub use std::boxed::Box;
    pub use std::string::{String, ToString};
    pub use std::vec::Vec;
    pub use std::{self, format, vec};
}

/// One declaration's code. It is a trait because an `impl` can stand in a private module, where
/// the expressions need to be, and still be reached from `main`.
pub trait Ladder {
    fn climb(driver: &mut Driver);
}

/// A ladder's id and its [`Ladder::climb`].
pub type Entry = (u64, fn(&mut Driver));

/// Whether dropping `value` does any work. If it does, calls are timed one by one, so that no
/// drop falls inside the measurement.
pub fn needs_drop<T>(_value: &T) -> bool {
    std::mem::needs_drop::<T>()
}

/// Answers the request in the folder named by the first argument or, with no request there,
/// takes an inventory. It never returns: threads left by a workload must not keep it alive.
pub fn main(ladders: &[Entry], counter: Option<Counter>, unwinds: bool) -> ! {
    let folder = PathBuf::from(std::env::args_os().nth(1).expect("run by cargo ladder"));
    // A profiler starts the harness in the user's folder, where its output belongs.
    let _ = std::env::var_os("CARGO_MANIFEST_DIR").map(std::env::set_current_dir);
    let reply = match fs::read_to_string(folder.join(protocol::REQUEST_FILE)) {
        Ok(text) => {
            let request = Request::decode(&text).expect("a well-formed request");
            let entry = ladders.iter().find(|(id, _)| *id == request.ladder);
            let climb = entry.expect("a ladder that this harness holds").1;
            let prober = counter.map(|counter| counter.prober).filter(|_| request.probes);
            let _ = fs::read(folder.join(protocol::INPUT_FILE)).map(hunted::set);
            let mut driver = Driver::new(request, &folder, counter);
            if let Some(prober) = prober {
                probes::serve(climb, &mut driver, prober);
            }
            panics::listen(None);
            let panic = panics::catch(&mut || climb(&mut driver));
            driver.finish(panic).encode()
        }
        Err(_) => {
            let mut inventory =
                counter.map(|c| proof::prove(c, unwinds, &folder)).unwrap_or_default();
            inventory.ladders = ladders.iter().map(|(id, _)| *id).collect();
            inventory.encode()
        }
    };
    driver::or_quit(fs::write(folder.join(protocol::REPLY_FILE), reply));
    std::process::exit(0)
}
