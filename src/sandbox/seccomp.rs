//! The system calls that would reach past bubblewrap's namespaces.
//!
//! A read-only mount does not stop `connect` on a Unix socket, so commands may not make one at all.
//! A pair of stream sockets is still allowed: it is connected from birth, and runtimes depend on it.

use std::collections::BTreeMap;

use anyhow::Result;
use nix::libc;
use seccompiler::SeccompCmpOp::{MaskedEq, Ne};
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCondition, SeccompFilter, SeccompRule,
};

/// On x86-64 each call has a second number, for the x32 interface.
const X32_BIT: i64 = 0x4000_0000;
/// The other bits of a socket's type are flags.
const SOCKET_TYPE_BITS: u64 = 0xf;

/// A classic BPF program, as `bwrap --seccomp` reads it.
pub(super) fn program() -> Result<Vec<u8>> {
    let condition = |argument, comparison, value: i32| {
        SeccompCondition::new(argument, SeccompCmpArgLen::Dword, comparison, value as u64)
    };
    let other_family =
        [libc::AF_INET, libc::AF_INET6, libc::AF_NETLINK].map(|family| condition(0, Ne, family));
    let unconnected_pair = [libc::SOCK_DGRAM, libc::SOCK_RAW]
        .map(|kind| SeccompRule::new(vec![condition(1, MaskedEq(SOCKET_TYPE_BITS), kind)?]));
    let mut refused = BTreeMap::from([
        (libc::SYS_socket, vec![SeccompRule::new(other_family.into_iter().collect::<Result<_, _>>()?)?]),
        (libc::SYS_socketpair, unconnected_pair.into_iter().collect::<Result<_, _>>()?),
        // io_uring makes sockets without `socket`, and keyrings are shared with the host.
        (libc::SYS_io_uring_setup, Vec::new()),
        (libc::SYS_keyctl, Vec::new()),
        (libc::SYS_add_key, Vec::new()),
        (libc::SYS_request_key, Vec::new()),
    ]);
    if cfg!(target_arch = "x86_64") {
        refused.extend(refused.clone().into_iter().map(|(number, rules)| (number | X32_BIT, rules)));
    }
    let refusal = SeccompAction::Errno(libc::EPERM as u32);
    let filter =
        SeccompFilter::new(refused, SeccompAction::Allow, refusal, std::env::consts::ARCH.try_into()?)?;
    let instructions = BpfProgram::try_from(filter)?.into_iter();
    Ok(instructions
        .flat_map(|i| [&i.code.to_ne_bytes()[..], &[i.jt, i.jf], &i.k.to_ne_bytes()].concat())
        .collect())
}
