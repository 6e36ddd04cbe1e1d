// A worker, because browsers slow a hidden page's own timers to once a minute.
setInterval(() => postMessage(null), 2000);
