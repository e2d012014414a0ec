import { useSignInRequired } from "../api/session";
import { Shell } from "./Shell";
import { SignIn } from "./SignIn";

export function App() {
  return useSignInRequired() ? <SignIn /> : <Shell>{null}</Shell>;
}
