// WebRTC sends UDP, which passes by the proxy that keeps a page to its allowed hosts.
delete window.RTCPeerConnection;
delete window.webkitRTCPeerConnection;
