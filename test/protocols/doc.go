// Package protocols sends the real service what the clients of SandboxFusion and Judge0 send.
package protocols
