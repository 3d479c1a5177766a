import com.acme.absent.Till;

class Shop {
    Till till;
}
