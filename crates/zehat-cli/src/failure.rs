//! Why a command did not succeed, and the exit code for it.

use std::fmt::Display;

use zehat::ErrorKind;

pub type Result<T = ()> = std::result::Result<T, Failure>;

#[derive(Clone, Copy)]
pub enum Status {
    Failed = 1,
    Usage = 2,
    NoDevice = 3,
}

pub struct Failure {
    pub status: Status,
    pub message: String,
}

impl Failure {
    pub fn failed(message: impl Display) -> Self {
        Self { status: Status::Failed, message: message.to_string() }
    }

    pub fn usage(message: impl Display) -> Self {
        Self { status: Status::Usage, message: message.to_string() }
    }
}

impl From<zehat::Error> for Failure {
    fn from(error: zehat::Error) -> Self {
        let status = match error.kind() {
            ErrorKind::NoDevice => Status::NoDevice,
            ErrorKind::Config | ErrorKind::Plugin => Status::Usage,
            _ => Status::Failed,
        };
        Self { status, message: error.to_string() }
    }
}
