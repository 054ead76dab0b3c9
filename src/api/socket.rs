//! A client's TCP connection, below TLS, HTTP and WebSockets.

use std::{
    io::{self, IoSlice},
    pin::Pin,
    task::{Context, Poll, ready},
    time::Duration,
};

use tokio::{
    io::{AsyncRead, AsyncWrite, AsyncWriteExt, ReadBuf},
    runtime::Handle,
    sync::OwnedSemaphorePermit,
    time::{Sleep, sleep, timeout},
};

use super::limits;

const LINGER: Duration = Duration::from_secs(1);

/// A stream of bytes in both directions.
pub trait Io: AsyncRead + AsyncWrite + Unpin + Send + 'static {}

impl<S: AsyncRead + AsyncWrite + Unpin + Send + 'static> Io for S {}

/// Holds a place under the connection cap. Its writes fail once none has got through for
/// [`limits::STALLED_WRITE`], which frees the buffers and streams of a client that does not read.
pub struct Socket<S: Io> {
    open: Option<(S, OwnedSemaphorePermit)>,
    deadline: Option<Pin<Box<Sleep>>>,
}

impl<S: Io> Socket<S> {
    pub fn new(stream: S, place: OwnedSemaphorePermit) -> Self {
        Self { open: Some((stream, place)), deadline: None }
    }

    fn stream(&mut self) -> Pin<&mut S> {
        Pin::new(&mut self.open.as_mut().expect("it is open until it is dropped").0)
    }
}

/// Closing with unread input resets the connection, and a client that is still sending would lose our refusal.
impl<S: Io> Drop for Socket<S> {
    fn drop(&mut self) {
        let Some(((mut stream, place), runtime)) = self.open.take().zip(Handle::try_current().ok()) else {
            return;
        };
        runtime.spawn(async move {
            let _ = stream.shutdown().await;
            let _ = timeout(LINGER, tokio::io::copy(&mut stream, &mut tokio::io::sink())).await;
            drop(place);
        });
    }
}

impl<S: Io> AsyncRead for Socket<S> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context,
        buffer: &mut ReadBuf,
    ) -> Poll<io::Result<()>> {
        self.stream().poll_read(context, buffer)
    }
}

impl<S: Io> AsyncWrite for Socket<S> {
    fn poll_write(self: Pin<&mut Self>, context: &mut Context, bytes: &[u8]) -> Poll<io::Result<usize>> {
        self.poll_write_vectored(context, &[IoSlice::new(bytes)])
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        context: &mut Context,
        slices: &[IoSlice],
    ) -> Poll<io::Result<usize>> {
        if let Poll::Ready(written) = self.stream().poll_write_vectored(context, slices) {
            self.deadline = None;
            return Poll::Ready(written);
        }
        ready!(
            self.deadline
                .get_or_insert_with(|| Box::pin(sleep(limits::STALLED_WRITE)))
                .as_mut()
                .poll(context)
        );
        Poll::Ready(Err(io::ErrorKind::TimedOut.into()))
    }

    fn is_write_vectored(&self) -> bool {
        true
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        self.stream().poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        self.stream().poll_shutdown(context)
    }
}
